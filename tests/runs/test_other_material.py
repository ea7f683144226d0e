"""A run on the sample, another book or other papers loses no export."""

import shlex

import pandas as pd
import pytest
from faults.checks import compute_file_digests, get_error_message
from kedro.io import DataCatalog, Version
from kedro.pipeline import Node
from project import ROOT, SAMPLE

from scigram.core.errors import UserError
from scigram.datasets import ExportDataset, TableDataset
from scigram.datasets.base import Lineage, Origin
from scigram.runs.changes import SettingChange
from scigram.runs.config import ConfigLoader
from scigram.runs.export_backup import back_up_export
from scigram.runs.takeover import check_takeover
from scigram.settings import CONFIG_LOADER_ARGS


def save_table(directory, version, source, path, lines=("a",)):
    table = TableDataset(str(directory / "material.parquet"), Version(None, version))
    table.made_from = {source: path}
    table.origin = Origin(node="read", scigram="0", sources={source: {"filepath": path}})
    table.save(pd.DataFrame({"text": ["\n".join(lines)]}))
    return table


def test_bare_run_is_refused_and_another_book_keeps_the_export(rerun):
    expected = compute_file_digests(rerun, "03_primary/export/**/*")
    rerun.configure("globals", {})
    (rerun.data / "01_raw").mkdir(exist_ok=True)
    (rerun.data / "01_raw/sample").symlink_to(SAMPLE)
    message = get_error_message(rerun.run_kedro("run", "--pipelines=dataset"))
    assert (
        compute_file_digests(rerun, "03_primary/export/**/*") == expected
        and rerun.pop_request_counts() == {}
    )
    (command,) = (line for line in message.splitlines() if line.startswith("  kedro run"))
    assert "to run" not in rerun.run(*shlex.split(command)[2:])

    rerun.lesson.write_text(rerun.lesson.read_text().replace("cell", "unit"))
    log = rerun.run("--pipelines=dataset", "--params=curriculum=book")
    assert "export-previous-1" in log
    backup = compute_file_digests(rerun, "03_primary/export-previous-1/**/*")
    assert {name.replace("-previous-1", ""): value for name, value in backup.items()} == expected
    assert (rerun.data / "03_primary/export/llava/vit.json").exists()


@pytest.mark.parametrize(("table", "source"), [("topics", "curriculum"), ("paper_files", "papers")])
def test_default_material_replaces_only_itself(tmp_path, table, source):
    arguments = CONFIG_LOADER_ARGS | {"default_run_env": "base"}
    config = ConfigLoader(str(ROOT / "conf"), "gpu", **arguments)
    nodes = [Node(lambda material: material, source, table)]
    moved_sample = f"/old project/{config['globals']['sample'][source]}"
    catalog = DataCatalog({table: save_table(tmp_path, None, source, moved_sample)})
    check_takeover(nodes, catalog, config, [], [])

    catalog = DataCatalog({table: save_table(tmp_path, None, source, "/mine")})
    changes = [SettingChange("field", "rocks, ores", "science")]
    with pytest.raises(UserError) as error:
        check_takeover(nodes, catalog, config, changes, [])
    command = f"""kedro run --env gpu --params '{source}=/mine,field="rocks\\x2c ores"'"""
    assert command in error.value.message


@pytest.mark.parametrize("table", ["topics", "paper_elements"])
@pytest.mark.parametrize(
    ("path", "lines", "is_kept"),
    [
        ("/book", "abcx", False),  # edited
        ("/moved", "abcd", False),
        ("/other", "abcx", True),
        ("/book", "awxy", True),  # overwritten by another book
    ],
)
def test_export_is_kept_if_its_material_differs(tmp_path, table, path, lines, is_kept):
    save_table(tmp_path, "1", "material", "/book", "abcd")
    catalog = DataCatalog({table: save_table(tmp_path, "2", "material", path, lines)})
    old, new = (Origin(node="export", scigram="0", versions={table: number}) for number in "12")
    for name in ("export", "export-previous-1"):
        (tmp_path / name).mkdir()
    Lineage(made_from={}, origin=old, content="").write_file(tmp_path / "export")
    back_up_export(ExportDataset(str(tmp_path / "export"), str(tmp_path)), new, catalog)
    assert (tmp_path / "export-previous-2/lineage.json").exists() == is_kept
    assert (tmp_path / "export").exists() != is_kept
