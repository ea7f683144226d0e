"""Step 2: select the original empirical studies, and split them into training and test papers."""

import numpy as np
import pandas as pd

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.documents.options import StudyOptions
from scigram.protocols.models import ChatModel, Prompt
from scigram.questions.turns import build_letter_request
from scigram.text.stems import split_words

KINDS = ("study", "survey", "position_paper", "tutorial", "conceptual")  # A to E in the prompt
MAX_ABSTRACT_WORDS, MAX_HEADINGS = 300, 20


def classify_papers(
    files: pd.DataFrame, elements: pd.DataFrame, teacher: ChatModel, prompt: Prompt
) -> pd.DataFrame:
    """Return each paper's `study_probability` and its most probable `other_kind`."""
    papers = kept(files)
    texts = dict(iter(elements[elements["kind"] == "text"].groupby("source")))
    requests = [
        build_letter_request(
            _build_prompt(paper["title"], texts[paper["source"]], prompt), len(KINDS)
        )
        for paper in list_records(papers)
    ]
    probabilities = np.reshape(teacher.choose(requests, "Sorting papers"), (-1, len(KINDS)))
    others = [KINDS[1 + int(row[1:].argmax())] for row in probabilities]
    return files[["source", "title", "rejected"]].assign(
        study_probability=pd.Series(probabilities[:, 0], papers.index),
        other_kind=pd.Series(others, papers.index, "str"),
    )


def _build_prompt(title: str | None, paragraphs: pd.DataFrame, prompt: Prompt) -> str:
    in_abstract = paragraphs["section"].str.lower() == "abstract"
    opening = paragraphs[in_abstract] if in_abstract.any() else paragraphs
    return prompt.fill(
        title=title or "",
        abstract=" ".join(" ".join(opening["text"]).split()[:MAX_ABSTRACT_WORDS]),
        sections=list(paragraphs["section"].unique()[:MAX_HEADINGS]),
    )


def select_studies(
    kinds: pd.DataFrame, elements: pd.DataFrame, figure_records: pd.DataFrame, options: StudyOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return every paper with its `split`, and the kept papers' elements. Records are always
    kept."""
    is_unlikely = kinds["study_probability"] < options.min_probability
    reasons = {kind: is_unlikely & (kinds["other_kind"] == kind) for kind in KINDS[1:]}
    recorded = figure_records[["source"]].drop_duplicates()
    papers = pd.concat([reject(kinds, reasons), recorded], ignore_index=True)
    all_elements = pd.concat([elements, figure_records], ignore_index=True)
    _require_kept_papers(papers)
    papers = papers.assign(split=_assign_splits(kept(papers), options))
    return papers, all_elements.merge(kept(papers)[["source", "title"]], on="source")


def _require_kept_papers(papers: pd.DataFrame) -> None:
    if papers.empty:
        raise UserError(
            "There are no papers. Give `--params papers=DIR`, or `figure_records=FILE`."
        )
    if kept(papers).empty:
        causes = "; ".join(f"{p['source']}: {p['rejected']}" for p in list_records(papers.head(10)))
        raise UserError(
            f"No paper is left ({causes}). Give readable PDFs of empirical studies, or set "
            "`documents.studies.min_probability` to 0 to keep papers of any kind."
        )


def _assign_splits(papers: pd.DataFrame, options: StudyOptions) -> pd.Series:
    """Return each paper's split. Papers with equal titles share one; a single paper is `train`."""
    names = papers["title"].fillna(papers["source"])
    hashes = names.map(lambda name: compute_digest(options.seed, split_words(name)))
    shuffled = sorted(set(hashes))
    test_count = max(round(options.held_out_share * len(shuffled)), int(options.held_out_share > 0))
    held_out = hashes.isin(shuffled[: min(test_count, len(shuffled) - 1)])
    return held_out.map({True: "test", False: "train"}).astype("str")
