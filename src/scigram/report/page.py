"""Renders the report from its sections."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import pandas as pd

from scigram import __version__
from scigram.core.hashing import compute_digest, compute_file_digest
from scigram.exports.pages.rendering import render_page
from scigram.protocols.models import ImageStore
from scigram.report import results
from scigram.report.coverage import measure_coverage
from scigram.report.funnel import build_funnel, sample_rejected_rows
from scigram.report.gallery import describe_diagrams, embed_gallery_images, select_diagrams
from scigram.report.scenes import count_tasks, read_generated_scenes
from scigram.report.tables import Tables

SOURCE_DIRECTORIES = [Path(__file__).parent, Path(__file__).parents[1] / "exports/pages"]


def compute_fingerprint(tables: Tables, usage: pd.DataFrame) -> str:
    """Return a digest of the report's code, the version and state of `tables`, and `usage`."""
    code_digests = [
        compute_file_digest(file)
        for directory in SOURCE_DIRECTORIES
        for file in sorted(directory.rglob("*"))
        if file.suffix in (".py", ".html", ".css", ".js", ".yml")
    ]
    states = [
        (table.name, table.path.parent.name, table.outdated, table.is_synchronized, table.roles)
        for table in tables.values()
    ]
    return compute_digest(code_digests, states, usage.to_json())


def render_report(
    tables: Tables,
    usage: pd.DataFrame,
    image_store: ImageStore,
    fingerprint: str,
    *,
    data_root: Path,
    max_diagrams: int,
    max_generated: int,
    max_rejected: int,
    include: Sequence[str],
) -> str:
    """Return the report's HTML. The keyword arguments are the `report` entry's options."""
    diagrams = select_diagrams(tables, max_diagrams, max_generated, include)
    stages = build_funnel(tables)
    rejected = sample_rejected_rows(tables, diagrams, max_rejected)
    return render_page(
        "scigram.report",
        "report",
        stamp=fingerprint,
        written=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        version=__version__,
        name=data_root.name,
        tables=tables,
        stages=stages,
        generated_count=len(read_generated_scenes(tables)),
        tasks=count_tasks(tables),
        coverage=measure_coverage(tables),
        keys=results.build_answer_charts(tables),
        losses=results.build_loss_curves(tables),
        scores=results.collect_scores(tables),
        review=results.summarize_review(tables),
        usage=results.sum_usage_by_stage(usage),
        data={
            "diagrams": describe_diagrams(tables, diagrams),
            "rejected": rejected,
            "reasons": {row["name"]: row["reasons"] for rows in stages.values() for row in rows},
            "outdated": [name for name, table in tables.items() if table.outdated],
            "images": embed_gallery_images(
                diagrams, rejected.get("images", []), image_store, data_root
            ),
        },
    )
