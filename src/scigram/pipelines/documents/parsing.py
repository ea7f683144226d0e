"""Step 1: parse papers into paragraphs, figures and tables, in reading order."""

import logging
from collections import Counter

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.tables import build_table
from scigram.protocols.papers import PaperParser, ParsedPaper
from scigram.text.stems import split_words

logger = logging.getLogger(__name__)

FILE_COLUMNS = {
    **dict.fromkeys(["source", "title"], "str"),
    "pages": "int64",
    **dict.fromkeys(["rejected", "problem"], "str"),
}
ELEMENT_COLUMNS = {
    "source": "str",
    **dict.fromkeys(["position", "page"], "int64"),
    **dict.fromkeys(["kind", "number", "section", "text", "content", "sha256"], "str"),
}
MAX_REPORTED_PROBLEMS = 10
OPENING_WORD_COUNT = 8  # the words that identify a paragraph, whichever parser read it


def parse_papers(
    papers: pd.DataFrame, paper_parser: PaperParser
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table of the files and a table of their elements.

    An unreadable file is logged and skipped. UserError is raised only if no file is readable.
    """
    results = zip(papers["source"], paper_parser.parse(list(papers["path"])), strict=True)
    parsed = _filter_papers(dict(results))
    problems = [f"{source} {paper.problem}" for source, paper in parsed.items() if paper.rejected]
    if problems and len(problems) == len(parsed):
        raise UserError("\n".join(["No paper could be read.", *problems[:MAX_REPORTED_PROBLEMS]]))
    for problem in problems:
        logger.warning("Skipping paper: %s", problem)
    return _build_file_table(parsed), _build_element_table(parsed)


def _filter_papers(papers: dict[str, ParsedPaper]) -> dict[str, ParsedPaper]:
    """Return `papers` with duplicates and papers without text rejected.

    A duplicate could put one paper in both the training and the test split.
    """
    source_by_hash: dict[str | None, str] = {}
    filtered = dict(papers)
    mineru_outputs = _match_mineru_outputs(papers)
    for source, paper in papers.items():
        if paper.rejected:
            continue
        original = mineru_outputs.get(source) or source_by_hash.setdefault(paper.sha256, source)
        if original != source:
            verdict = {"rejected": "duplicate", "problem": f"is a copy of {original}."}
        elif not any(element.kind == "text" for element in paper.elements):
            verdict = {"rejected": "no text", "problem": "has no paragraphs. Is it a paper?"}
        else:
            continue
        filtered[source] = paper.model_copy(update={**verdict, "elements": []})
    return filtered


def _match_mineru_outputs(papers: dict[str, ParsedPaper]) -> dict[str, str]:
    """Return, for each PDF that has one, the MinerU output with over half of its paragraphs."""
    outputs = {source for source in papers if source.endswith(".json")}
    index = {text: source for source in sorted(outputs) for text in _list_openings(papers[source])}
    matches = {}
    for source in papers.keys() - outputs if index else ():
        openings = _list_openings(papers[source])
        counts = Counter(index[text] for text in openings if text in index)
        for output, count in counts.items():
            if count > len(openings) / 2:
                matches[source] = output
    return matches


def _list_openings(paper: ParsedPaper) -> list[str]:
    """Return the first OPENING_WORD_COUNT words of each paragraph that has as many."""
    paragraphs = (split_words(element.text) for element in paper.elements if element.kind == "text")
    openings = (words[:OPENING_WORD_COUNT] for words in paragraphs)
    return [" ".join(words) for words in openings if len(words) == OPENING_WORD_COUNT]


def _build_file_table(papers: dict[str, ParsedPaper]) -> pd.DataFrame:
    rows = ((name, p.title, p.pages, p.rejected, p.problem) for name, p in papers.items())
    return build_table(rows, FILE_COLUMNS)


def _build_element_table(papers: dict[str, ParsedPaper]) -> pd.DataFrame:
    rows = (
        {"source": source, "position": position, **element.model_dump()}
        for source, paper in papers.items()
        for position, element in enumerate(paper.elements)
    )
    return build_table(rows, ELEMENT_COLUMNS)
