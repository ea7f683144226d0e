"""Rendering of SVG to PNG as in a browser's <img>: with text, without external files or URLs."""

import json
import re
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lxml import etree

LONG_SIDE = 1024
ICON_SIDE = 64  # an SVG whose declared size is at most this is not enlarged
TIMEOUT_SECONDS = 30

_NAMESPACE = "http://www.w3.org/2000/svg"
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_INTERNAL_REFERENCE = re.compile(r"#[^/\\]*$|data:[^,#]*,")
# Runs in a subprocess, because nested filters can use unbounded time or memory.
_SCRIPT = """
import json, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
svg, options = sys.stdin.buffer.read().decode(), json.loads(sys.argv[1])
{converter}
sys.stdout.buffer.write(result)
"""
_RENDERER = "import resvg_py; result = resvg_py.svg_to_bytes(svg, **options)"


def is_svg(data: bytes) -> bool:
    """Return True if the first element is <svg>, which excludes HTML with an embedded SVG."""
    if not _XML_START.match(data):
        return False
    first_tag = re.search(rb"<([A-Za-z][\w:]*)", re.sub(rb"(?s)<!--.*?(-->|\Z)", b"", data[:65536]))
    return first_tag is not None and first_tag[1].rpartition(b":")[2] == b"svg"


def render_svg(data: bytes) -> bytes:
    """Return `data` as PNG. Raises ValueError if it is invalid or exceeds a resource limit."""
    root = parse_without_links(data)
    size = {} if _is_icon(root) else {"width": LONG_SIDE, "height": LONG_SIDE}
    return run_converter(_RENDERER, root, {"dpi": 96, **size, **get_font_options()})


def run_converter(converter: str, root: Any, options: dict[str, Any]) -> bytes:
    """Return the `result` that the Python code `converter` computes from `svg` and `options`."""
    command = [sys.executable, "-P", "-c", _SCRIPT.format(converter=converter), json.dumps(options)]
    try:
        svg = etree.tostring(root, encoding="utf-8")
        process = subprocess.run(
            command, input=svg, capture_output=True, timeout=TIMEOUT_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise ValueError("Cannot render the SVG.") from error
    return process.stdout


def parse_without_links(data: bytes) -> Any:
    """Return the root element without external references, which resvg would read from disk."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True)
    root = etree.fromstring(data.lstrip(), parser)
    for element in root.iter(etree.Element):
        for name, value in element.items():
            if name.rpartition("}")[2] == "href" and not _INTERNAL_REFERENCE.match(value):
                del element.attrib[name]
    if not root.nsmap.get(root.prefix):  # an SVG extracted from HTML has no namespace
        root.set("xmlns", _NAMESPACE)
    return root


def _is_icon(root: Any) -> bool:
    sides = [re.fullmatch(r"(\d+)(\.\d*)?(px)?", root.get(key, "")) for key in ("width", "height")]
    return all(side and int(side[1]) <= ICON_SIDE for side in sides)


@cache
def get_font_options() -> dict[str, Any]:
    """Return resvg options with Matplotlib's fonts as fallbacks, so that text always renders."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    return {
        "font_dirs": [str(Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf")],
        "font_family": "STIXGeneral",
        "serif_family": "STIXGeneral",
        "sans_serif_family": "DejaVu Sans",
        "monospace_family": "DejaVu Sans Mono",
    }
