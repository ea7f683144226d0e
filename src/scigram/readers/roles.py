"""Classify the role of a part of a book from its markup or its heading."""

import re
from enum import Enum, auto

from lxml.etree import _Element


class Role(Enum):
    PROSE = auto()
    HIDDEN = auto()  # nothing in it is used
    OBJECTIVES = auto()  # or any other preview of the content
    GLOSSARY = auto()
    EXERCISES = auto()  # its top-level paragraphs are questions
    PROBLEM = auto()  # one question with its options
    SOLUTION = auto()
    ACTIVITY = auto()  # only its figures and marked problems are used


_HIDDEN_TAGS = (
    "head script style noscript template nav footer button select textarea iframe svg video "
    "audio object canvas dialog metadata label footnote cnx-pi colspec thead"
)
_CALLOUT_NAMES = {"blockquote", "aside", "details", "note", "admonition", "callout"}
_FOR_TEACHERS = (
    r"(teacher|instructor)('?s|s')? (notes?|guide|support|only|tips?)|teaching (notes?|tips?)"
    r"|(notes? )?(for|to) (the )?(teacher|instructor)s?( only)?"
)
_TAG_ROLES = {
    **dict.fromkeys(_HIDDEN_TAGS.split(), Role.HIDDEN),
    "glossary": Role.GLOSSARY,
    "exercise": Role.EXERCISES,
    "problem": Role.PROBLEM,
    "solution": Role.SOLUTION,
    "commentary": Role.SOLUTION,
    "example": Role.ACTIVITY,
}
# Whole class names, ids, ARIA roles and data-type values.
_ROLE_NAMES = {
    Role.HIDDEN: r"(os-)?(teacher|instructor)s?(-.*)?|for-teachers?|(site-|main-|top-)?(nav|menu)"
    r"|navbar|navigation|breadcrumbs?|pager|pagination|(site-|page-)?footer|site-header|masthead"
    r"|banner|contentinfo|search|toc|table-of-contents|cookies?(-.*)?|skip-link|sr-only"
    r"|visually-hidden|headerlink|mw-editsection|references"
    r"|(doc-)?(footnotes?(-.*)?|endnotes?|noteref|pagebreak)"
    r"|further-exploration|key-equations|katex-html|mathjax-preview|admonition-title",
    Role.OBJECTIVES: r"abstract|(learning-)?objectives|learning-outcomes|keyquestions",
    Role.GLOSSARY: r"glossary|newwords|(section-)?key-?terms|vocabulary",
    Role.PROBLEM: r"problem|question",
    Role.SOLUTION: r"solution|answers?|answer-key|commentary",
    Role.EXERCISES: r"exercises?|quiz|(practice-)?problems|multiple-choice"
    r"|short-answer|(free|extended)-response|critical-thinking|check-understanding"
    r"|figuring-for-yourself|art-connection|(?!category-|tag-).*-questions",
    Role.ACTIVITY: r"activity|group-activities|performance|snap-lab|worked-example|interactive"
    r"|link-to-learning|visit|(watch|virtual)-physics",
}
_ROLE_HEADINGS = {
    Role.HIDDEN: r"index|references|bibliography|works cited|licen[cs]e"
    r"|acknowledge?ments?|(for )?further (reading|exploration)|external links|see also|footnotes"
    rf"|explore more|{_FOR_TEACHERS}",
    Role.OBJECTIVES: r"((section|lesson|chapter) )?(learning )?objectives?"
    r"|learning (outcomes|goals)|what you will learn|(table of )?contents",
    Role.GLOSSARY: r"(.* )?glossary( of .*)?|((section|lesson|chapter) )?"
    r"(key ?(terms|words)|(key )?vocabulary|new words)",
    Role.SOLUTION: r"answers|answer key|(answers|solutions) (to|for) .*(exercises|questions)",
    Role.EXERCISES: r"((review|practice|chapter|section|lesson) )?exercises|(.* )?quiz"
    r"|((lesson |chapter )?review|revision|practice|study|thought|discussion|test|conceptual"
    r"|critical thinking|multiple[- ]choice|self-check) (questions|problems)|questions"
    r"|multiple[- ]choice|(free|extended) response|short answer|true or false|homework"
    r"|(art|visual) connections?( questions)?|(check|test) (your understanding|yourself)"
    r"|apply concepts|think critically|points to consider",
}
_NAME_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLE_NAMES.items()}
_NUMBERING = re.compile(r"^(\d+(\.\d+)*|[a-z](?=[.)]))[.):]? +| [\d.]+$")
_INVISIBLE_STYLE = re.compile(r"display: *none")


def get_tag(element: _Element) -> str:
    """Return the tag without namespace or prefix, or "" for a comment or processing instruction."""
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def get_class_names(element: _Element) -> list[str]:
    """Return the element's normalized classes, data types, ARIA roles and EPUB types."""
    values = (element.get(key, "") for key in ("class", "data-type", "role", "epub:type"))
    return " ".join(values).lower().replace("_", "-").split()


def classify_element(element: _Element) -> Role:
    tag = get_tag(element)
    if tag in ("html", "body", "main", "document"):  # their classes describe the page's theme
        return Role.PROSE
    if not tag or "hidden" in element.attrib or _INVISIBLE_STYLE.search(element.get("style", "")):
        return Role.HIDDEN
    if tag in _TAG_ROLES:
        return _TAG_ROLES[tag]
    if _is_hidden_by_id(element) or (tag == "pre" and element.find("code") is not None):
        return Role.HIDDEN
    names = get_class_names(element)
    if {tag, *names} & _CALLOUT_NAMES and _is_for_teachers(element):
        return Role.HIDDEN
    matches = (
        role for role, pattern in _NAME_PATTERNS.items() if any(map(pattern.fullmatch, names))
    )
    return next(matches, Role.PROSE)


def classify_heading(heading: str) -> Role:
    name = normalize_heading(heading)
    return next(
        (role for role, pattern in _ROLE_HEADINGS.items() if re.fullmatch(pattern, name)),
        Role.PROSE,
    )


def normalize_heading(heading: str) -> str:
    return _NUMBERING.sub("", heading.lower().replace("’", "'")).strip(" :.")


def _is_hidden_by_id(element: _Element) -> bool:
    # Other ids are not trusted: they are often made from a heading, such as "solution".
    return element.get("id", "").lower() in ("footer", "nav", "navbar", "menu", "sidebar", "toc")


def _is_for_teachers(callout: _Element) -> bool:
    opening = next((text for text in map(str, callout.itertext()) if text.strip()), "")
    return bool(re.match(rf"({_FOR_TEACHERS})($|[:.])", normalize_heading(opening.strip())))
