"""Handle the Markdown extensions of editors and site generators: front matter and syntax."""

import re
from pathlib import Path

import yaml

from scigram.core.limits import check_yaml_depth
from scigram.readers.figure_links import IMAGE_ANCHOR

_YAML = re.compile(r"\s*--- *\n((?:#.*\n|\n)*[\w-]+ *:(?s:.*?))\n(?:---|\.\.\.) *$", re.M)
_TOML = re.compile(r"\s*\+\+\+ *\n((?s:.*?))\n\+\+\+ *$", re.M)
_TOML_FIELD = re.compile(r"""^(\w+) *= *["'](.*)["']""", re.M)
_PANDOC_TITLE = re.compile(r"% (.*)(?:\n%.*){0,2}")
_IMAGE_SUFFIX = r"\.(?i:png|jpe?g|gif|webp|svg|bmp|avif)"
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        # kramdown: terms, and the mark that ends a block
        (r'\*\*((?:(?!\*\*).)+\*?)\*\*\{:([^}]*"term"[^}]*)\}', r"<span \2>\1</span>"),
        (r"^\^ *$", ""),
        # kramdown and Pandoc: the id of an image, to which links point
        (rf'({_IMAGE_SUFFIX}(?: ".*")?\))\n?\{{:? *#([\w:-]+)[^}}\n]*\}}',
         rf'\1<span id="\2" {IMAGE_ANCHOR}></span>'),
        # Pandoc: spans, citations, subscripts and superscripts
        (r"\[([^][\n]+)\]\{\.([\w-]+)[^}\n]*\}", r'<span class="\2">\1</span>'),
        (r" ?\[-?@\w[^][\n]*\](?!\()", ""),
        (r"(?<=[\w)])~([\w+-]{1,6})~", r"\1"),
        (r"(?<=[\w)])(\^(?:[-−]?\d+|\d?[-+−]))\^(?![\d{])", r"\1"),
        # MyST: figures, boxes, terms, other roles, and targets
        (r"^(```|:::)\{(?:figure|image)\} +(.+)\n(?::\w.*\n|\n)*((?s:.*?))\1$",
         r'\n<figure><img src="\2"><figcaption>\n\n\3\n</figcaption></figure>\n'),
        (r"^```\{(note|tip|hint|important|warning|admonition)\}.*\n(?::\w.*\n)*((?s:.*?))```$",
         r'<div class="\1">\n\2\n</div>'),
        (r"\{term\}`([^`<]+?)(?: ?<[^`]*)?`", r"<dfn>\1</dfn>"),
        (r"\{numref\}`[^`]*`", "[[link]](#figure)"),
        (r"\{[a-z]+(?::[a-z]+)?\}(?=`)|^\([\w:-]+\)=$", ""),
        # fenced divs, whose class may say that they are for teachers
        (r"^:{3,} *\{?[ .]*([\w-]+).*$", r'\n<div class="\1">\n'),
        (r"^:{3,} *$", r"\n</div>\n"),
        # attribute lists, as in {: #id}, {.unnumbered} and {width="5in"}
        (r"\{:[^}\n]*\}|(?<=[ )\]])\{[#.][a-zA-Z][^}\n]*\}|(?<= )\{-\} *$", ""),
        (r"(?<=\w\))\{(?:width|height|fig-\w+|alt)=[^{}]*\}", ""),
        # CommonMark reads Markdown inside HTML only after a blank line
        (r"^(</?(?:div|figure|figcaption|section|aside|details)\b[^>]*>) *$", r"\n\1\n"),
        # Obsidian: images, links, highlights and comments
        (rf"!\[\[([^][|\n]+{_IMAGE_SUFFIX})(?:\|[^][\n]*)?\]\]", r"![](<\1>)"),
        (r"!?\[\[(?:[^][|\n]*\|)?([^\W\d][^][|\n]*)\]\](?!\()", r"\1"),
        (r"(?<!\S)==(\w[^=\n]*)(?<! )==", r"\1"),
        (r"(?<!\S)%%[^%\n]+%%", ""),
        # Hugo's figures, site generators' other tags, and GitHub's alerts
        (r"\{\{< *figure (.*?)/?>\}\}", r"\n<img \1>\n"),
        (r"\{%.*?%\}|\{\{<.*?>\}\}|(?<=> )\[![A-Za-z]+\]|^\[TOC\] *$", ""),
        # common typos: no space after the hashes, a space before "**" or in a path
        (r"^(#{1,6})(?=[A-Z])", r"\1 "),
        (r"(?<![^\s(])\*\*(\w[^*\n]*?)( +)\*\*(?=[\w(]|$)", r"**\1**\2"),
        (r'(!\[[^\]]*\]\()([^()<>"\n]+ [^()<>"\n]*\.\w{3,4})(?=\)| ")', r"\1<\2>"),
    )
]  # fmt: skip


def convert_to_commonmark(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def split_front_matter(text: str, path: Path) -> tuple[dict[str, str], str]:
    """Return the fields of the front matter, and the text after it."""
    if match := _YAML.match(text):
        fields = _parse_yaml_fields(match[1], path)
        if fields:
            return fields, text[match.end() :]
    if match := _TOML.match(text):
        return dict(reversed(_TOML_FIELD.findall(match[1]))), text[match.end() :]
    if match := _PANDOC_TITLE.match(text):
        return {"title": match[1]}, text[match.end() :]
    return {}, text


def _parse_yaml_fields(text: str, path: Path) -> dict[str, str]:
    """Return the fields in `text`, or {} if it is prose between two horizontal rules."""
    try:
        check_yaml_depth(text, path)
        fields = dict(yaml.load(text, Loader=yaml.BaseLoader))
    except yaml.YAMLError, ValueError:  # "title: Cells: a tour" is invalid but unambiguous
        is_prose = re.search(r"^\w[^:\n]* \w+\.$", text, re.M)
        fields = {} if is_prose else dict(re.findall(r"^([\w-]+) *:(.*)", text, re.M))
    return {key.lower(): value if isinstance(value, str) else "" for key, value in fields.items()}
