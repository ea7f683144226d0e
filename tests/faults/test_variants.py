"""Settings, prompts and lessons, as editors save them and people type them."""

import pytest
from project import Project

from scigram.core.errors import UserError
from scigram.readers.curriculum import read_curriculum
from scigram.runs.config import ConfigLoader
from scigram.services.prompt import PromptTemplate


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_and_prompts_are_read_in_windows_encodings(tmp_path, encoding):
    Project(tmp_path)
    file = tmp_path / "conf/local/globals.yml"
    file.write_text("---\n# Mine\nfield: géologie\n", encoding, newline="\r\n")
    merging = {"base_env": "base", "merge_strategy": {"globals": "soft"}}
    settings = ConfigLoader(str(tmp_path / "conf"), default_run_env="local", **merging)["globals"]
    assert settings["field"] == "géologie"

    (prompt := tmp_path / "prompt.txt").write_text("Be naïve.\n{{ x }}\n", encoding, newline="\r\n")
    assert PromptTemplate(prompt, ["x"], {}).fill(x=1) == "Be naïve.\n1"


@pytest.mark.parametrize(
    ("text", "expected"), [(" \n", "is empty"), ("For {{ level }} pupils", "`level`, which is")]
)
def test_empty_prompt_or_value_is_rejected(tmp_path, text, expected):
    (prompt := tmp_path / "prompt.txt").write_text(text)
    with pytest.raises(UserError, match=expected):
        PromptTemplate(prompt, [], {"level": None})


def test_no_break_spaces_in_markdown_are_normalised(tmp_path):
    text = "# Water\n\n## Clouds\n\nClouds form when vapour cools.\n"
    (lesson := tmp_path / "lesson.md").write_text(text.replace(" ", "\xa0"))
    (topic,) = read_curriculum(lesson).topics.itertuples()
    assert (topic.lesson, topic.title, topic.text) == ("Water", "Clouds", text.splitlines()[-1])
