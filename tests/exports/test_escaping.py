import random

import pytest

from scigram.core.redaction import shorten_local_path
from scigram.text.control_tokens import escape_control_tokens
from scigram.text.escaping import get_public_url

CONTROL_TOKENS = [
    *("<s>", "</s>", "<<SYS>>", "<</SYS>>", "[INST]", "[/INST]", "[TOOL_CALLS]", "[gMASK]"),
    *("<start_of_turn>", "<unused0>", "<|im_end|>", "<｜User｜>", "<turn|>", "<IMG_CONTEXT>"),
    *("<image>", "<global-img>", "<row_1_col_1>", "{{image}}"),
]
PLAIN_TEXTS = ["1 < 2", "<b>", "[H+]", "[ATP]", "[1]", "{x}", "{{x}}", "a<b>c", "Å", "\n"]


def test_escaping_breaks_every_control_token_and_only_inserts_separators():
    generator = random.Random(0)
    for _ in range(300):
        text = "".join(generator.choices([*CONTROL_TOKENS, *PLAIN_TEXTS, *"<[{"], k=6))
        escaped = escape_control_tokens(text, "\0")
        assert not [token for token in CONTROL_TOKENS if token in escaped]
        assert escaped.replace("\0", "") == text


def test_plain_text_is_not_escaped():
    assert list(map(escape_control_tokens, PLAIN_TEXTS)) == PLAIN_TEXTS


@pytest.mark.parametrize(
    ("url", "is_publishable"),
    [
        ("https://example.org/a@2x.png?width=20&design=b", True),
        ("https://ada:pw@example.org/a.png", False),
        ("https://example.org/a.png?X-Amz-Expires=60&X-Amz-Signature=abc", False),
        ("https://example.org/a.png?access_token=abc", False),
        ("file:///home/ada/a.png", False),
    ],
)
def test_only_web_urls_without_credentials_are_publishable(url, is_publishable):
    assert get_public_url(url) == (url if is_publishable else None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ada/my book/a.pdf#page=2", "a.pdf#page=2"),
        ("Cannot open '/home/ada/a.pdf'", "Cannot open 'a.pdf'"),
        ("file:///home/ada/a.png", "a.png"),
        (r"\\server\ada\figures\a.png", "a.png"),
        ("~ada/a.png", "a.png"),
        ("../../ada/a.png", "a.png"),
        ("Qwen/Qwen3-VL", "Qwen/Qwen3-VL"),
        ("Ann / Bo", "Ann / Bo"),
        ("https://example.org/a/b.png", "https://example.org/a/b.png"),
    ],
)
def test_local_paths_are_reduced_to_their_last_component(text, expected):
    assert shorten_local_path(text) == expected
