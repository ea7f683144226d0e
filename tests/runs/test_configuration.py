"""Which files of conf/ are read, and which of them takes precedence."""

import re
from pathlib import Path

import pytest
import yaml

from scigram.core.errors import UserError
from scigram.runs.config import ConfigLoader
from scigram.settings import CONFIG_LOADER_ARGS

ROOT = Path(__file__).parents[2]
BOOK = {"curriculum": "/book", "images": "/scans", "data_root": "/book-data", "field": "geology"}


@pytest.fixture
def conf(tmp_path):
    """Return a small conf directory, whose path has glob characters."""
    directory = tmp_path / "book [2]" / "conf"
    write_files(
        directory,
        {
            "base/globals.yml": (ROOT / "conf/base/globals.yml").read_text(),
            "base/parameters.yml": "synthesis: {seed: 0, style: grounded}",
            "base/catalog.yml": "teacher: {model: small}\nocr: {model: small}",
            "base/prompts/caption.txt": "Describe it.",
            "gpu/parameters.yml": "synthesis: {style: free}",
            "gpu/catalog.yml": "teacher: {model: large}",
            "paper/globals.yml": (ROOT / "conf/paper/globals.yml").read_text(),
        },
    )
    return directory


def write_files(directory, contents):
    for name, text in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def load_config(conf, env=None, **params):
    return ConfigLoader(str(conf), env, runtime_params=params, **CONFIG_LOADER_ARGS)


def test_local_applies_below_the_named_environment(conf):
    local_files = {
        "globals.yml": yaml.safe_dump(BOOK),
        "parameters.yml": "synthesis: {seed: 7, style: mine}",
        "catalog.yml": "teacher: {model: mine}\nocr: {model: mine}",
        "credentials.yml": "bucket: {key: abc}",
    }
    write_files(conf / "local", local_files)
    config = load_config(conf, "gpu")
    assert BOOK.items() <= config["globals"].items()
    assert config["parameters"] == {"synthesis": {"seed": 7, "style": "free"}}
    assert config["catalog"] == {"teacher": {"model": "large"}, "ocr": {"model": "mine"}}
    assert config["credentials"] == {"bucket": {"key": "abc"}}
    overridden = {kind: keys for kind, keys in config.overridden_keys.items() if keys}
    assert overridden == {"parameters": ["synthesis.style"], "catalog": ["teacher"]}
    config = load_config(conf, "gpu", synthesis={"style": "given"})
    assert config["parameters"]["synthesis"] == {"seed": 7, "style": "given"}


def test_paper_environment_reads_tqa_only_if_no_book_is_named(conf):
    assert load_config(conf, "paper").default_paths["curriculum"].endswith("data/01_raw/tqa")
    assert load_config(conf, "paper", curriculum="/book").default_paths == {}
    write_files(conf, {"local/globals.yml": yaml.safe_dump(BOOK)})
    config = load_config(conf, "paper")
    assert BOOK.items() <= config["globals"].items()
    assert config.default_paths == {}


def test_environment_with_its_own_book_inherits_nothing_of_the_local_book(conf):
    local_globals = yaml.safe_dump(BOOK | {"ray": {"workers": 2}})
    write_files(conf, {"local/globals.yml": local_globals, "own/globals.yml": "curriculum: /own"})
    config = load_config(conf, "own")
    settings = config["globals"]
    assert (settings["curriculum"], settings["images"]) == ("/own", None)
    assert (Path(settings["data_root"]).name, settings["ray"]) == ("data", {"workers": 2})
    assert set(config.overridden_keys["globals"]) == BOOK.keys()


@pytest.mark.parametrize("name", ["globals.yaml", "globals_book.yml", "globals.json"])
def test_globals_are_read_under_any_documented_name(conf, name):
    write_files(conf / "local", {name: '{"curriculum": "/book"}'})
    assert load_config(conf)["globals"]["curriculum"] == "/book"


def test_link_to_a_hidden_directory_is_read(conf, tmp_path):
    write_files(tmp_path, {".dotfiles/book.yml": "curriculum: /book"})
    (conf / "local").mkdir()
    (conf / "local/globals.yml").symlink_to(tmp_path / ".dotfiles/book.yml")
    assert load_config(conf)["globals"]["curriculum"] == "/book"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("local/globals.YML", "curriculum: book", "rename it to globals.yml"),
        ("local/global.yml", "curriculum: book", "rename it to globals.yml"),
        ("local/globals.yml.txt", "curriculum: book", "rename it to globals.yml"),
        ("local/globals", "curriculum: book", "rename it to globals.yml"),
        ("local/my-book.yml", "curriculum: book", "rename it to globals.yml"),
        ("local/params.yml", "synthesis: {seed: 1}", "rename it to parameters.yml"),
        ("local/gates.yml", "synthesis: {seed: 1}", "rename it to parameters.yml"),
        ("local/models.yml", "ocr: {type: a.ServiceDataset}", "rename it to catalog.yml"),
        ("base/catalog.yml.txt", "", "move its settings to"),
        ("globals.yml", "curriculum: book", "conf/local/globals.yml"),
        ("locals/globals.yml", "curriculum: book", "Nothing reads the directory"),
        ("local/prompts/caption.txt", "Be brief.", "set its `filepath`"),
        ("base/globals copy.yml", "level: adult", "Duplicate keys"),
    ],
)
def test_unread_configuration_file_is_refused(conf, name, text, expected):
    write_files(conf, {name: text})
    with pytest.raises(UserError, match=re.escape(expected)):
        load_config(conf)


def test_other_files_in_conf_are_accepted(conf):
    other_files = {
        "README.md": "curriculum: see the manual",
        "globals.yml.bak": "curriculum: /old",
        "globals.yml~": "curriculum: /old",
        ".ipynb_checkpoints/catalog-checkpoint.yml": "caption_prompt: {}",
        "accelerate.yaml": "num_processes: 2\noptimizer: {type: AdamW}",
        "prompts/caption.txt": "Be brief.",
        "catalog.yml": "caption_prompt: {filepath: conf/local/prompts/caption.txt}",
    }
    write_files(conf / "local", other_files)
    config = load_config(conf)
    assert config["globals"]["curriculum"] == config.default_paths["curriculum"]
    assert config["catalog"]["caption_prompt"] == {"filepath": "conf/local/prompts/caption.txt"}


def test_misspelled_catalog_entry_is_refused(conf):
    write_files(conf, {"local/catalog.yml": "teacher2: {model: mine}\nrival: {model: mine}"})
    assert {"teacher2", "rival"} < load_config(conf)["catalog"].keys()
    write_files(conf, {"local/catalog.yml": "techer: {model: mine}"})
    with pytest.raises(UserError, match="Did you mean `teacher`"):
        load_config(conf)["catalog"]


def test_undefined_global_is_named(conf):
    write_files(conf, {"local/catalog.yml": "teacher: {model: '${globals:mine}'}"})
    with pytest.raises(UserError, match="Globals key 'mine' not found"):
        load_config(conf)["catalog"]
