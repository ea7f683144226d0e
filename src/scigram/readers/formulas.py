"""Convert MathML and TeX formulas to plain text."""

import re

from lxml.etree import _Element

from scigram.readers.roles import get_tag

_TEX = re.compile(
    r"\$\$(.+?)\$\$|\\\((.+?)\\\)|\\\[(.+?)\\\]"
    r"|\$(?=\S)([^$]*[\\^_=][^$]*)(?<=\S)\$(?!\d)",  # not the two signs of "$5 to $10"
    re.DOTALL,
)
_MATHML_TEMPLATES = {
    "mfrac": "{}/{}",
    "msub": "{}{}",
    "msup": "{}^{}",
    "msubsup": "{}{}^{}",
    "mroot": "{}^(1/{})",
}
_SPACED_OPERATORS = set("=+×→⇌≈<>≤≥")


def convert_mathml_to_text(element: _Element) -> str:
    tag = get_tag(element)
    if tag in ("annotation", "annotation-xml", "mphantom", ""):
        return ""
    if tag == "mspace":
        return " "
    if len(element) == 0:
        text = element.text or ""
        is_word = tag == "mtext" and re.fullmatch(r" ?[a-z]{2,} ?", text)
        return f" {text} " if is_word or text.strip() in _SPACED_OPERATORS else text
    parts = [convert_mathml_to_text(child) for child in element]
    if tag in _MATHML_TEMPLATES and len(parts) == _MATHML_TEMPLATES[tag].count("{}"):
        return _MATHML_TEMPLATES[tag].format(*map(_parenthesize_operand, parts))
    if tag == "msqrt":
        return f"√({''.join(parts)})"
    return ("; " if tag == "mtable" else "").join(parts)


def convert_tex_to_text(tex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text  # slow to import, and seldom needed

    text = LatexNodes2Text().latex_to_text(tex)
    return re.sub(r"_(?=\w)", "", text).strip()


def replace_tex_formulas(text: str) -> str:
    """Return `text` with each delimited TeX formula converted to plain text."""
    return _TEX.sub(lambda match: convert_tex_to_text(match[match.lastindex or 0]), text).replace(
        "\\%", "%"
    )


def _parenthesize_operand(operand: str) -> str:
    operand = operand.strip()
    return f"({operand})" if re.search(r"\w\s*[-+−×/]\s*\w", operand) else operand
