"""A site's X-Robots-Tag header."""

import re
from collections.abc import Iterable

from scigram.services.web import AGENT

_OPT_OUT_RULES = {"noai", "noimageai", "noindex", "noimageindex", "none"}
_RULES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}


def has_opt_out(headers: Iterable[str]) -> bool:
    """Return True if the X-Robots-Tag `headers` forbid this crawler's use of the image.

    A rule applies to every agent, unless it follows an agent's name and a colon in the same header.
    """
    for header in headers:
        is_applicable = True
        for rule in header.lower().split(","):
            if match := re.match(r"\s*([a-z*][\w.*-]*)\s*:(.*)", rule):
                if match[1] in _RULES_WITH_VALUES:
                    continue
                is_applicable, rule = match[1] in (AGENT, "*", "robots"), match[2]
            if is_applicable and _OPT_OUT_RULES.intersection(re.split(r"[\s;]+", rule)):
                return True
    return False
