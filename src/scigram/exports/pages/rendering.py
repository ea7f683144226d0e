"""Renders a self-contained HTML file, which needs no server and can make no request."""

import base64
import hashlib
from typing import Any

import jinja2


def render_page(package: str, name: str, /, **values: Any) -> str:
    """Return the template `name`.html of `package`, with `name`.css and `name`.js inlined.

    Values are escaped, and the content security policy allows only the page's own script.
    """
    loader = jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (package, "scigram.exports.pages"))])
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["whole"] = "{:,.0f}".format
    style, script = (
        "".join(loader.get_source(templates, f"{part}.{kind}")[0] for part in ("page", name))
        for kind in ("css", "js")
    )
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = templates.get_template(f"{name}.html")
    return page.render(style=style, script=script, script_hash=script_hash, **values)
