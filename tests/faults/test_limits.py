"""A file that exceeds a size or depth limit is rejected; one just within it is read in full."""

import os
import struct
import zlib

import pytest
from project import Project

from scigram.readers.curriculum import read_curriculum

TEXT = "The nucleus holds the chromosomes of the cell."
CNXML = "<document><title>Cells</title><content>{}</content></document>"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
ENTITY_BOMB = f'<!DOCTYPE d [<!ENTITY e0 "ha">{ENTITIES}]>'
ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(10))
GLOBALS = "conf/local/globals.yml"
HUGE = None  # a sparse file of 8 GB


def nest_text(opening, closing, depth, inside=TEXT):
    return opening * depth + inside + closing * depth


def build_png_header(side):
    """Return a truncated PNG, whose header is enough to cause the allocation."""
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0), b"IDAT" + bytes(99)]
    encoded_chunks = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(encoded_chunks)


CASES = [
    ("curriculum", "deep.html", nest_text("<div>", "</div>", 10**5), "more than 500 levels"),
    ("curriculum", "open.html", "<b>" * 600 + TEXT, "more than 500 levels"),
    ("curriculum", "deep.cnxml", CNXML.format(nest_text("<q>", "</q>", 10**5)), "256 levels"),
    ("curriculum", "bomb.cnxml", ENTITY_BOMB + CNXML.format("&e10;"), "entities"),
    ("curriculum", "deep.json", nest_text("[", "]", 10**6, ""), "more than 50 levels"),
    ("curriculum", "quotes.md", nest_text(">", "", 10**4), "more than 50 levels"),
    ("curriculum", "lists.md", nest_text("- ", "", 30), "more than 50 levels"),
    ("curriculum", "front.md", f"---\na: {nest_text('[', ']', 900, '')}\n---\n", "than 50 levels"),
    ("curriculum", "aliases.md", f"---\n{ALIASES}---\n{TEXT}", TEXT),
    ("curriculum", "formula.md", f"Cells ${nest_text('{', '}', 10**4, 'x')}$ grow.", "levels deep"),
    ("curriculum", "huge.md", HUGE, "over the limit of 1 GB"),
    ("curriculum", "huge.pdf", HUGE, "over the limit of 1 GB"),
    ("questions", "deep.jsonl", nest_text('{"a":', "}", 51, "1"), "more than 50 levels"),
    ("questions", "huge.csv", HUGE, "over the limit of 1 GB"),
    ("urls", "huge.txt", HUGE, "over the limit of 1 GB"),
    ("conf", GLOBALS, f"a:\n{'- ' * 10**5}x", "more than 50 levels"),
    ("conf", GLOBALS, ALIASES, "limit of 10000"),
    ("prompt", "deep.txt", "{{" + nest_text("(", ")", 10**4, "1") + "}}", "Cannot read the prompt"),
    ("image", "huge.png", HUGE, "too_many_bytes"),
    ("image", "large.png", build_png_header(9_000), "too_many_pixels"),
    ("image", "bomb.png", build_png_header(10**5), "too_many_pixels"),
    ("image", "bomb.svg", ENTITY_BOMB + "<svg><text>&e10;</text></svg>", "damaged"),
    ("question_image", "large.png", build_png_header(9_000), "at most 50,000,000 pixels"),
]


@pytest.mark.parametrize(
    ("reader", "name", "content", "expected"), CASES, ids=[f"{c[0]} {c[1]}" for c in CASES]
)
def test_file_over_a_limit_is_rejected_with_bounded_resources(
    tmp_path, reader, name, content, expected
):
    project, file = Project(tmp_path), tmp_path / name
    file.write_bytes(content.encode() if isinstance(content, str) else content or b"")
    if content is HUGE:
        os.truncate(file, 8 * 10**9)
    result = project.start("faults.capped", reader, name).finish()
    file.unlink()
    assert result.returncode == 0 and expected in result.stdout, result.stdout[-2000:]
    assert len(result.stdout) < 600


WITHIN_LIMIT_CASES = {
    "divs.html": nest_text("<div>", "</div>", 495),
    "definitions.html": nest_text("<dd><div>", "</div></dd>", 245),
    "sections.cnxml": CNXML.format(nest_text("<section>", "</section>", 250)),
    "quotes.md": nest_text("> ", "", 48),
    "lists.md": nest_text("- ", "", 24),
    "table.json": f'[{{"text": "{TEXT}", "other": {nest_text("[", "]", 48, "")}}}]',
}


@pytest.mark.parametrize("name", WITHIN_LIMIT_CASES)
def test_file_just_within_the_depth_limit_is_read(tmp_path, name):
    (tmp_path / name).write_text(WITHIN_LIMIT_CASES[name])
    assert TEXT in read_curriculum(tmp_path / name).topics["text"].item()
