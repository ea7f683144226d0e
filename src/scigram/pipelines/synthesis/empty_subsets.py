"""Explain a subset that has no training instruction."""

import logging

import pandas as pd

logger = logging.getLogger(__name__)

_NO_ROWS = {
    "align": "no caption could be made. Check `synthesis.book_captions.enabled` and "
    "`synthesis.captions.per_diagram`",
    "vit": "no question could be made. Check `synthesis.questions.per_diagram` and "
    "`synthesis.labels.enabled`",
}
# By subset and `rejected` reason: the parameter that controls it.
_SETTINGS = {
    "align": {
        "cut_off": "synthesis.captions.sampling.max_tokens",
        "too_short": "synthesis.caption_gates.min_words",
        "unsupported": "synthesis.caption_gates.min_support",
    },
    "vit": {
        "cut_off": "synthesis.questions.sampling.max_tokens",
        "overlapping_options": "synthesis.question_gates.distinct_options",
        "key_not_first": "synthesis.checks.key",
        "key_unsure": "synthesis.question_gates.min_key_lead",
        "answerable_blind": "synthesis.question_gates.max_blind_share",
        "test_question": "benchmark",
    },
    "m3": {"test_image": "benchmark", "test_question": "benchmark"},
}
_DEFAULT_SETTINGS = {"align": "teacher", "vit": "teacher", "m3": "train_questions"}


def log_empty_subsets(tables: dict[str, pd.DataFrame], instructions: pd.DataFrame) -> None:
    """Log the main cause for each subset of `tables` that has no training instruction."""
    trained = set(instructions.loc[instructions["split"] == "train", "subset"])
    for subset, table in tables.items():
        if subset in trained:
            continue
        if subset == "m3" and table.empty:
            logger.info("The m3 subset is empty, as `train_questions` is not set.")
        else:
            logger.warning("%s", describe_empty_subset(subset, table))


def describe_empty_subset(subset: str, table: pd.DataFrame) -> str:
    """Return a sentence with the main cause and its setting. `table` has the subset's rows."""
    return f"The {subset} subset has nothing to train on: {_describe_cause(subset, table)}."


def _describe_cause(subset: str, table: pd.DataFrame) -> str:
    if table.empty:
        return _NO_ROWS[subset]
    if table["rejected"].isna().any():
        return "all that was kept is on held-out diagrams. Check `synthesis.held_out_share`"
    counts = table["rejected"].value_counts()
    reason = str(counts.index[0])
    setting = _SETTINGS[subset].get(reason, _DEFAULT_SETTINGS[subset])
    return (
        f"{counts.iloc[0]:,} of {len(table):,} rows were rejected as `{reason}`. Check `{setting}`"
    )
