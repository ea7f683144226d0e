import pytest

from scigram.datasets.papers import PapersDataset
from scigram.pipelines.documents.parsing import parse_papers
from scigram.pipelines.documents.parsing_schemas import PaperElements, PaperFiles
from scigram.services.paper_parser import LayoutParser


@pytest.fixture
def papers_directory(tmp_path):
    (tmp_path / "papers").mkdir()
    return tmp_path / "papers"


@pytest.fixture
def parse_paper_files(tmp_path):
    def parse_paper_files(path, **limits):
        papers = PapersDataset(path and str(path)).load()
        files, elements = parse_papers(papers, LayoutParser(data_root=tmp_path, **limits))
        return PaperFiles.validate(files), PaperElements.validate(elements)

    return parse_paper_files
