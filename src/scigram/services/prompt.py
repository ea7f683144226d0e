"""A prompt: a Jinja template, rendered with the field, the level and a node's variables."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import meta

from scigram.core.errors import UserError
from scigram.readers.files import read_text

# Values are inserted as they are and never parsed, so users' text stays text.
TEMPLATES = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)


class PromptTemplate:
    def __init__(self, path: Path, variables: Collection[str], values: Mapping[str, Any]) -> None:
        """`variables` are the names that the node passes to `fill`; `values` are constants."""
        self.text = read_text(path)
        if not self.text.strip():
            raise UserError(f"The prompt {path} is empty. Write it, or restore the file.")
        try:
            used = meta.find_undeclared_variables(TEMPLATES.parse(self.text))
        except (jinja2.TemplateSyntaxError, RecursionError) as error:
            raise UserError(
                f"Cannot read the prompt {path}: {error}. It must be a Jinja template."
            ) from error
        known = {*variables, *values}
        if unknown := used - known:
            raise UserError(
                f"The prompt {path} uses {', '.join(sorted(unknown))}, which nothing fills in. "
                f"Use only: {', '.join(sorted(known))}."
            )
        for name in sorted(name for name in used & set(values) if values[name] is None):
            raise UserError(f"The prompt {path} uses `{name}`, which is empty. Give it a value.")
        self._template = TEMPLATES.from_string(self.text, globals=dict(values))

    def fill(self, **values: Any) -> str:
        return self._template.render(**values).strip()
