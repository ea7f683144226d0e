"""Render a paper as the text and images of one prompt, truncated to a token budget."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count, groupby

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records
from scigram.pipelines.documents.references import find_cited_labels
from scigram.pipelines.documents.units import label_visuals


@dataclass(frozen=True)
class Block:
    """A paragraph, or a visual with its caption."""

    position: int
    section: str
    text: str
    visual: str | None
    image: str | None


def build_blocks(elements: pd.DataFrame) -> list[Block]:
    return [
        Block(
            row["position"],
            row["section"],
            row["text"] or row["visual"] or "",
            row["visual"],
            row["sha256"] if row["kind"] != "text" else None,
        )
        for row in list_records(elements.assign(visual=label_visuals(elements)["visual"]))
    ]


def render_blocks(blocks: Sequence[Block]) -> tuple[str, tuple[str, ...]]:
    """Return the text and the images of `blocks`.

    The images precede the text in the prompt, so each caption states its image's number.
    """
    lines, numbers = [], count(1)
    for section, section_blocks in groupby(blocks, lambda block: block.section):
        if section:
            lines.append(f"## {section}")
        for block in section_blocks:
            if block.image:
                lines.append(f"[Image {next(numbers)}] {_format_caption(block)}")
            else:
                lines.append(block.text)
    return "\n\n".join(lines), tuple(block.image for block in blocks if block.image)


def _format_caption(block: Block) -> str:
    is_labelled = not block.visual or block.visual in find_cited_labels(block.text)[:1]
    return block.text if is_labelled else f"{block.visual}: {block.text}"


def truncate_blocks(
    costs: dict[Block, int], evidence: Collection[Block], budget: int
) -> list[Block]:
    """Return the `evidence` blocks, and then as many sections as fit in `budget` tokens.

    The evidence's sections come first, then the abstract, then the rest in hash order. That order
    does not reveal the evidence, and is the same for all of a paper's questions, so many of them
    share one context.
    """
    selected = set(evidence)
    evidence_sections = {block.section for block in evidence if not block.image}
    remaining = budget - sum(costs[block] for block in selected)
    sections = sorted(
        {block.section for block in costs},
        key=lambda name: (name not in evidence_sections, name != "Abstract", compute_digest(name)),
    )
    for section in sections:
        blocks = [block for block in costs if block.section == section and block not in selected]
        if section in evidence_sections:
            # If the section is too long, keep the blocks nearest to the evidence.
            blocks.sort(key=lambda block: _measure_distance(block, evidence))
            groups = [[block] for block in blocks]
        else:
            groups = [blocks]
        for group in groups:
            cost = sum(costs[block] for block in group)
            if cost <= remaining:
                selected.update(group)
                remaining -= cost
    return [block for block in costs if block in selected]


def _measure_distance(block: Block, evidence: Collection[Block]) -> int:
    return min(abs(block.position - other.position) for other in evidence)
