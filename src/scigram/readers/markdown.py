"""Read Markdown by rendering it to HTML."""

from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from scigram.core.limits import MAX_DEPTH, build_depth_error
from scigram.readers.blocks import Block, Lesson
from scigram.readers.files import read_text
from scigram.readers.html import parse_html
from scigram.readers.markdown_dialects import convert_to_commonmark, split_front_matter
from scigram.readers.outline import build_lessons
from scigram.readers.prose import normalize_prose
from scigram.readers.tree import extract_blocks

_RENDERER = (
    MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2})  # it drops deeper content
    .enable(["table", "strikethrough"])
    .disable("code")  # in a textbook, indented lines are prose
    .use(admon_plugin)
    .use(deflist_plugin)
    .use(footnote_plugin)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
)


def read_lessons(path: Path) -> list[Lesson]:
    text = read_text(path).replace("\xa0", " ")  # "#" and a no-break space is not a heading
    metadata, body = split_front_matter(text, path)
    lessons = build_lessons(
        parse_markdown_blocks(body, path), path, title=normalize_prose(metadata.get("title", ""))
    )
    for lesson in lessons:
        lesson.subject = normalize_prose(metadata.get("subject", ""))
    return lessons


def parse_markdown_blocks(text: str, path: Path) -> list[Block]:
    references: dict[str, Any] = {}
    tokens = _RENDERER.parse(convert_to_commonmark(text), references)
    if any(token.level > MAX_DEPTH for token in tokens):
        raise build_depth_error(path)
    html = _RENDERER.renderer.render(tokens, _RENDERER.options, references)
    return extract_blocks(parse_html(f"<body>{html}</body>"), path)
