"""Parse a text's references to figures and tables."""

import re

_NUMBER = r"(?:[A-Z]\.?)?\d+(?:\.\d+)*|(?-i:[IVX]+)\b"
_ITEM = rf"(?:{_NUMBER})(?:[a-z](?![a-z]))?"
_KIND = r"fig(?:ure)?s?|tab(?:le)?s?|schemes?"
_KINDS = {"f": "figure", "t": "table", "s": "scheme"}
_SERIES = {"s": "Supplementary ", "e": "Extended Data "}
# "Supplementary Figure 2" is not Figure 2.
REFERENCE = re.compile(
    rf"\b(?P<series>(?:supplement(?:ary|al)|suppl?\.|extended data) )?(?P<kind>{_KIND})\.?\s*"
    rf"(?P<numbers>{_ITEM}(?:(?:(?<=[a-z]), ?[a-z]\b)*"
    rf"(?:, and |, | and | ?& ?| to |[–-]){_ITEM})*)",
    re.IGNORECASE,
)


def format_label(kind: str, number: str) -> str:
    """Return a label such as "Figure 2". `number` may name a series, as in "Scheme 1"."""
    series, _, last = number.rpartition(" ")
    if series in ("Supplementary", "Extended Data"):
        return f"{series} {kind.capitalize()} {last}"
    return f"{series or kind.capitalize()} {last}"


def find_cited_labels(text: str) -> list[str]:
    """Return the distinct labels that `text` cites. "Figs. 1a and 3-5" cites Figures 1, 3, 4, 5."""
    labels = []
    for match in REFERENCE.finditer(text):
        kind = _KINDS[match["kind"][0].lower()]
        series = _SERIES.get((match["series"] or " ")[0].lower(), "")
        numbers = _parse_numbers(match["numbers"])
        # After a singular, a second number is not part of the reference: "In Table 2, 37 papers".
        numbers = numbers if match["kind"].lower().endswith("s") else numbers[:1]
        labels += [format_label(kind, n if n.startswith("S") else series + n) for n in numbers]
    return list(dict.fromkeys(labels))


def _parse_numbers(text: str) -> list[str]:
    def expand_range(span: re.Match[str]) -> str:
        return ", ".join(map(str, range(int(span[1]), int(span[2]) + 1))) or span[0]

    text = re.sub(r"\b(\d{1,2})(?: to |[–-])(\d{1,2})\b", expand_range, text)
    return re.findall(_NUMBER, text)
