"""The dataset card: what an export holds, how it was made, and whose work is in it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from scigram import __version__
from scigram.core.hashing import compute_digest, compute_file_digest
from scigram.core.redaction import shorten_local_path
from scigram.core.tables import list_records
from scigram.exports.huggingface import get_shard_pattern
from scigram.exports.release import SPLITS, PaperRelease, Release
from scigram.text.escaping import escape_markdown

QUESTION_SOURCES = {
    "tqa": ("TQA (Kembhavi et al., 2017), with text from CK-12", "CC BY-NC 3.0"),
    "scienceqa": ("ScienceQA (Lu et al., 2022)", "CC BY-NC-SA 4.0"),
    "ai2d": ("AI2D (Kembhavi et al., 2016), with images from the web", "CC BY-SA 4.0"),
    "arc": ("ARC (Clark et al., 2018)", "CC BY-SA 4.0"),
    "openbookqa": ("OpenBookQA (Mihaylov et al., 2018)", "Apache-2.0"),
}
_OWN_QUESTIONS = ("Supplied by the maker of this dataset", "not stated")

_TEMPLATES = Environment(
    loader=PackageLoader("scigram.exports"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["text"] = escape_markdown


def write_card(release: Release, formats: Sequence[str], path: Path) -> None:
    kinds = release.instructions[["subset", "split", "kind"]]
    if isinstance(release, PaperRelease):
        template, name = "papers.md", "Questions on scientific papers"
        values = _build_card_values(release, kinds) | {"papers": list_records(release.papers)}
    else:
        template, name = "export.md", "SciGram instructions"
        values = _build_diagram_card_values(release, kinds)
    header = {"pretty_name": name, "task_categories": ["image-text-to-text"]}
    configs = {"configs": _build_configs(release, path.parent)} if "huggingface" in formats else {}
    front_matter = yaml.safe_dump(header | configs, sort_keys=False)
    _render_template(template, path, values | {"front_matter": front_matter, "formats": formats})


def write_url_card(release: Release, is_publishable: pd.Series, path: Path) -> None:
    kinds = release.instructions[["subset", "split", "kind"]]
    omitted_counts = _count_instructions(kinds[~is_publishable], release.subsets)
    published = replace(
        release, instructions=release.instructions[is_publishable], crops=release.crops.head(0)
    )
    values = _build_diagram_card_values(published, kinds[is_publishable])
    _render_template("urls.md", path, values | {"left_out": omitted_counts})


def _render_template(template: str, path: Path, values: Mapping[str, Any]) -> None:
    path.write_text(_TEMPLATES.get_template(template).render(values), encoding="utf-8")


def _build_configs(release: Release, export: Path) -> list[dict[str, Any]]:
    """Return the `configs` that tell `datasets.load_dataset` and the Hub which files to load.

    The cache key of `datasets` hashes these entries and not the files, so each entry's
    `description` holds a digest of its files.
    """
    data_files: dict[str, list[dict[str, str]]] = defaultdict(list)
    shard_digests: dict[str, list[str]] = defaultdict(list)
    for part in release.list_parts():
        pattern = get_shard_pattern(part)
        data_files[part.subset].append({"split": part.split, "path": pattern})
        shard_digests[part.subset] += map(compute_file_digest, sorted(export.glob(pattern)))
    return [
        {
            "config_name": subset,
            "description": f"Content digest {compute_digest(shard_digests[subset])}",
            "data_files": files,
        }
        for subset, files in data_files.items()
    ]


def _build_card_values(release: Release, kinds: pd.DataFrame) -> dict[str, Any]:
    return {
        "version": __version__,
        "counts": _count_instructions(kinds, release.subsets),
        "models": {
            role: dict(_flatten_settings(identity)) for role, identity in release.models.items()
        },
        "settings": dict(_flatten_settings(release.settings)),
    }


def _build_diagram_card_values(release: Release, kinds: pd.DataFrame) -> dict[str, Any]:
    sources = kinds.loc[kinds["subset"] == "m3", "kind"].unique()
    return _build_card_values(release, kinds) | {
        "diagrams": len(release.diagrams),
        "generated": _count_generated_images(release),
        "cropped": release.crops["image"].nunique(),
        "licenses": release.diagrams["license"].fillna("not known").value_counts().to_dict(),
        "sources": {name: QUESTION_SOURCES.get(name, _OWN_QUESTIONS) for name in sources},
    }


def _count_generated_images(release: Release) -> list[tuple[str, str, str]]:
    """Return rows of `content`, and the counts of synthetic originals and of counterfactuals."""
    images = release.list_diagram_images()
    images = images[(images["origin"] == "synthetic") | images["is_counterfactual"]]
    return [
        (str(content), f"{(~flags).sum():,}", f"{flags.sum():,}")
        for content, flags in images.groupby("content")["is_counterfactual"]
    ]


def _count_instructions(kinds: pd.DataFrame, subsets: Sequence[str]) -> list[tuple[Any, ...]]:
    """Return rows of subset, kind, and the instruction count of each split."""
    sizes = kinds.value_counts().to_dict()
    names = sorted({(subsets.index(subset), subset, kind) for subset, _, kind in sizes})
    return [
        (subset, kind, *(f"{sizes.get((subset, split, kind), 0):,}" for split in SPLITS))
        for _, subset, kind in names
    ]


def _flatten_settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten_settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", _format_redacted_value(value)


def _format_redacted_value(value: Any) -> str:
    """Return `value` as text without endpoints or local directories, as a card is published."""
    if isinstance(value, list):
        return ", ".join(map(_format_redacted_value, value)) or "none"
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {text}" for key, text in _flatten_settings(value))
    if not isinstance(value, str):
        return json.dumps(value)
    if "://" in value:
        return "(an endpoint)"
    shortened = shorten_local_path(value)
    return value if shortened == value else f"{shortened} (local)"
