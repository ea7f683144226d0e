"""Add the columns that scoring needs to the test questions, and match users' rows to them."""

import logging

import pandas as pd

from scigram.core.errors import UserError, suggest_name
from scigram.questions.sources import HELD_OUT_BENCHMARKS
from scigram.scoring.benchmarks import AI2D_VARIANTS, list_categories

logger = logging.getLogger(__name__)

KEYS = ["benchmark", "question_id"]
EXPORT_ID_PREFIX = "vit-"  # the export puts the subset before each question id


def categorise_questions(
    test_questions: pd.DataFrame,
    benchmark_questions: pd.DataFrame,
    dataset_questions: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return `test_questions` with `category` as a list, `source_options` and `source_answer`.

    These two have the order of the benchmark's file or, for held-out questions, of
    `dataset_questions`, which is the order of the export.
    """
    names = {"source": "benchmark", "options": "source_options", "answer": "source_answer"}
    columns = [*names, "question_id", "split", "subtype", "grade", "has_image"]
    source = benchmark_questions[columns]
    if dataset_questions is not None:
        held_out = test_questions.loc[test_questions["benchmark"].isin(HELD_OUT_BENCHMARKS), KEYS]
        exported = held_out.merge(dataset_questions[["question_id", "options", "answer"]])
        exported = exported.assign(source=exported["benchmark"], has_image=True)
        source = pd.concat([source, exported.reindex(columns=columns).astype(source.dtypes)])
    table = test_questions.merge(source.rename(columns=names), on=KEYS, how="left")
    # A question that the user added to `test_questions` has no other order.
    table = table.assign(
        source_options=table["source_options"].fillna(table["options"]),
        source_answer=table["source_answer"].fillna(table["answer"]),
        has_image=table["has_image"].fillna(table["image"].notna()).astype(bool),
    )
    # AI2D's release shows a diagram with and without letters, and names it in the id: 0.png-3.
    is_ai2d_release = table["benchmark"].isin(AI2D_VARIANTS) & table["subtype"].notna()
    diagram = table["question_id"].str.replace(r"-\d+$", "", regex=True)
    table = table.assign(cluster=table["cluster"].mask(is_ai2d_release, diagram))
    return table.assign(category=list_categories(table), cluster=_merge_paired_clusters(table))


def _merge_paired_clusters(questions: pd.DataFrame) -> pd.Series:
    """Return the `cluster` of each question, which is one for the images of a counterfactual."""
    from scipy.cluster.hierarchy import DisjointSet

    if "counterfactual_id" not in questions or questions["counterfactual_id"].isna().all():
        return questions["cluster"]
    pairs = questions.merge(questions, left_on=["benchmark", "counterfactual_id"], right_on=KEYS)
    clusters = DisjointSet(questions["cluster"])
    for first, second in zip(pairs["cluster_x"], pairs["cluster_y"], strict=True):
        clusters.merge(first, second)
    return questions["cluster"].map(lambda name: min(clusters.subset(name)))


def match_rows(
    rows: pd.DataFrame, questions: pd.DataFrame, unique_columns: list[str]
) -> pd.DataFrame:
    """Return the `rows` of one file that name a test question, each with its `benchmark`."""
    held_out_ids = questions.loc[questions["benchmark"].isin(HELD_OUT_BENCHMARKS), "question_id"]
    is_exported_id = rows["question_id"].isin(EXPORT_ID_PREFIX + held_out_ids)
    unprefixed_ids = rows["question_id"].str.removeprefix(EXPORT_ID_PREFIX)
    rows = rows.assign(question_id=rows["question_id"].mask(is_exported_id, unprefixed_ids))
    file, lacks_benchmark = rows["file"].iloc[0], rows["benchmark"] == ""
    for row in rows[
        ~lacks_benchmark & ~rows["benchmark"].isin(questions["benchmark"])
    ].itertuples():
        raise UserError(
            f"{row.where}: {row.benchmark!r} is not among this run's benchmarks. "
            + suggest_name(row.benchmark, questions["benchmark"].unique())
        )
    if lacks_benchmark.any():
        inferred_benchmark = _infer_benchmark(rows[lacks_benchmark], questions)
        rows = rows.assign(benchmark=rows["benchmark"].mask(lacks_benchmark, inferred_benchmark))
    for row in rows[rows.duplicated([*KEYS, *unique_columns])].itertuples():
        raise UserError(f"{row.where}: repeats the question {row.question_id!r}. Remove one row.")
    matched = rows.merge(questions[KEYS])
    if matched.empty:
        raise _build_unmatched_ids_error(rows, questions)
    if unmatched_count := len(rows.drop_duplicates(KEYS)) - len(matched.drop_duplicates(KEYS)):
        logger.warning("%s: %d ids name no test question, and are left out", file, unmatched_count)
    return matched


def _infer_benchmark(rows: pd.DataFrame, questions: pd.DataFrame) -> str:
    """Return the benchmark that has the most question ids in common with `rows`."""
    benchmarks = questions.loc[questions["question_id"].isin(rows["question_id"]), "benchmark"]
    if benchmarks.empty:
        raise _build_unmatched_ids_error(rows, questions)
    best = benchmarks.mode()
    if len(best) > 1:
        raise UserError(
            f"{rows['file'].iloc[0]}: its ids fit {' and '.join(best)} alike. "
            "Add a `benchmark` column."
        )
    return best.iloc[0]


def _build_unmatched_ids_error(rows: pd.DataFrame, questions: pd.DataFrame) -> UserError:
    examples = questions.groupby("benchmark")["question_id"].first().to_dict()
    return UserError(
        f"{rows['file'].iloc[0]}: none of its ids, such as {rows['question_id'].iloc[0]!r}, names "
        f"a test question, whose ids look like {examples}. Add its benchmark to `benchmark` in the "
        "catalog. Only a release has the official ids; the Hub's rows are numbered "
        "(docs/reference/stages/m3.md)."
    )
