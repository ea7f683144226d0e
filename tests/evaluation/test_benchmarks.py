"""The paper's categories and tables."""

import json
import re
import shutil

import pandas as pd
import pytest
from marking import JSON_PROMPT, parse_prompt_options, prepare_questions
from project import ROOT

from scigram.datasets.evaluation import PublishedScoresDataset
from scigram.pipelines.evaluation.files import mark_prediction_files
from scigram.pipelines.evaluation.nodes import score_predictions
from scigram.protocols.models import ChatResponse
from scigram.questions.parsing import parse_answer
from scigram.questions.turns import format_json_response
from scigram.readers.benchmarks.sources import PublicSource
from scigram.readers.predictions import read_predictions
from scigram.scoring.accuracy import compute_accuracies
from scigram.scoring.answering import answer_questions
from scigram.scoring.benchmarks import AI2D_VARIANTS, COLUMNS, TEST_SIZES, list_categories
from scigram.scoring.formatting import format_benchmark_sections
from scigram.scoring.options import AnsweringOptions
from scigram.scoring.results import beside_published

DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data in ../shared/data")
PUBLISHED = PublishedScoresDataset("results").load()


@needs_data
def test_scienceqa_prediction_files_reproduce_published_scores():
    directory = DATA / "scienceqa/scoring"
    questions = prepare_questions(PublicSource("scienceqa", "test", directory).read_split())
    scores = compute_accuracies(mark_prediction_files(read_predictions(directory), questions))
    table = scores.pivot(index="model", columns="category", values="accuracy").round(2)
    assert table[["NAT", "SOC", "LAN", "TXT", "IMG", "NO", "overall"]].to_numpy().tolist() == [
        [75.44, 70.87, 78.09, 74.68, 67.43, 79.93, 75.17],
        [90.36, 95.95, 88.00, 89.49, 88.00, 90.66, 90.92],
    ]
    assert set(scores.query("category == 'TXT-only'")["n"]) == {789}
    assert "G1-6" not in table  # most grades are unknown
    assert beside_published(scores, questions, PUBLISHED)["published"].any()


@needs_data
def test_scienceqa_responses_parse_to_the_published_predictions():
    problems = json.loads((DATA / "scienceqa/problems_no_rationale.json").read_bytes())
    files = [json.loads(file.read_bytes()) for file in (DATA / "scienceqa/scoring").glob("*.json")]
    same = [
        parse_answer(text, problems[name]["choices"]) == file["results"][name]
        for file in files
        for name, text in file.get("outputs", {}).items()
        if text  # the authors chose randomly for an empty response
    ]
    assert same == [True] * 463


class Oracle:
    """Knows each correct answer's text from the source, and finds it among the shuffled options."""

    def __init__(self, source):
        self.answers = [row.options[row.answer] for row in source.itertuples()]

    def choose(self, requests, task):
        indexes = zip(requests, map(self._find_answer_index, requests), strict=True)
        return [[float(i == index) for i in range(len(r.choices))] for r, index in indexes]

    def generate(self, requests, task):
        return [
            ChatResponse(format_json_response(self._find_answer_index(request)), True, 5)
            for request in requests
        ]

    def _find_answer_index(self, request):
        _, number, question = request.prompt.split("§")
        return parse_prompt_options(question).index(self.answers[int(number)])


def read_public_benchmarks(directory):
    shutil.copy(DATA / "scienceqa/problems_no_rationale.json", directory / "problems.json")
    (directory / "images").symlink_to(DATA / "scienceqa/images")
    lessons = json.loads((DATA / "tqa/lesson_L_0002.json").read_bytes())
    more = json.loads((DATA / "tqa/val_nondiagram_questions.json").read_bytes())
    lessons[0]["questions"]["nonDiagramQuestions"] |= more
    (directory / "tqa_v1_val.json").write_text(json.dumps(lessons))
    yield PublicSource("tqa", "validation", directory).read_split()
    yield PublicSource("scienceqa", "test", directory).read_split()
    yield (
        PublicSource("scienceqa", "test", DATA / "scienceqa").read_split().assign(source="sqa-150")
    )
    for name in ("arc", "openbookqa", *AI2D_VARIANTS):
        yield PublicSource(name, "test", DATA / name.partition("_")[0]).read_split()
    yield from read_extracts()


def read_extracts():
    """Yield the questions of two files that are not in a release's layout."""
    diagrams = pd.read_json(DATA / "tqa/diagram_questions.jsonl", lines=True)
    yield diagrams.assign(
        options=[list(choices.values()) for choices in diagrams["choices"]],
        answer=diagrams["answer"].map("abcd".index),
    ).assign(source="tqa_diagrams", question_id=diagrams.index.astype(str))
    flat = pd.read_json(DATA / "ai2d/questions_flat.json")
    options = [re.split(r"(?:\nA|  [B-D])\) ", text)[1:] for text in flat["user_text"]]
    yield flat.assign(source="ai2d_flat", options=options, answer=flat["correct_index"])


@needs_data
def test_oracle_scores_100_after_shuffling(tmp_path):
    source = pd.concat(read_public_benchmarks(tmp_path), ignore_index=True)
    source = source[source["rejected"].isna()].reset_index(drop=True)
    source["question"] = [f"§{number}§" for number in source.index]
    questions = prepare_questions(source.assign(image=None))
    assert (questions["answer"] != questions["source_answer"]).mean() > 0.5
    for asking in (AnsweringOptions(conditions=["circular"]), AnsweringOptions(method="generate")):
        scores = compute_accuracies(
            answer_questions(questions, [("o", Oracle(source))], JSON_PROMPT, asking)
        )
        assert scores["benchmark"].nunique() == 9 and set(scores["accuracy"]) == {100}


def build_test_split(name, **columns):
    """Return as many questions as the test split of benchmark `name` has."""
    ids = [f"{number // 4}.png-{number % 4}" for number in range(TEST_SIZES[name])]
    table = pd.DataFrame({"question_id": ids, "benchmark": name, "split": "test", "rejected": None})
    return table.assign(cluster=ids, **columns)


def compute_results(questions, correct=True):
    answers = questions.assign(model="ours", condition="as_given", correct=correct)
    scores, *_ = score_predictions(answers[answers["rejected"].isna()])
    return beside_published(scores, questions, PUBLISHED)


def test_ai2d_is_the_mean_of_its_variants():
    questions = pd.concat([build_test_split(name) for name in AI2D_VARIANTS], ignore_index=True)
    table = compute_results(
        questions, (questions["benchmark"] == "ai2d_visible") | (questions.index < 772)
    )
    measured = table[~table["published"]].set_index("category")
    assert measured["accuracy"].to_dict() == {"masked": 25, "visible": 100, "overall": 62.5}
    (page,) = format_benchmark_sections(table)
    assert "| LLaVA-SciGram OV 7B (published) | 83.45 | 92.42 | 87.94 |" in page
    assert "arXiv:2609.00948" in page
    assert set(compute_results(build_test_split("ai2d_masked"))["category"]) == {"masked"}


def test_published_scores_require_the_complete_test_split():
    def build_split_with_rejection(reason):
        return build_test_split("tqa", rejected=[reason] + [None] * 5796)

    assert compute_results(build_split_with_rejection("key_not_among_options"))["published"].any()
    for other in (
        build_test_split("tqa")[1:],
        build_test_split("scienceqa", split="val"),
        build_split_with_rejection("missing_image"),
    ):
        assert not (table := compute_results(other))["published"].any()
        assert "not the whole test split" in next(format_benchmark_sections(table))


def test_categories_match_the_papers_columns():
    rows = [
        ("scienceqa", "natural science", "a hint", True, 6),
        ("scienceqa", "social science", "a hint", False, 7),
        ("scienceqa", "language science", None, False, 12),
        ("tqa", "text multiple choice", "a lesson", False, None),
        ("tqa", "true/false", "a lesson", False, None),
        ("tqa", "diagram", None, True, None),
        ("own", None, None, True, None),
    ]
    table = pd.DataFrame(rows, columns=["benchmark", "category", "context", "has_image", "grade"])
    assert [" ".join(names) for names in list_categories(table)] == [
        *("NAT TXT IMG G1-6", "SOC TXT TXT-only G7-12", "LAN NO G7-12"),
        *("text", "true_false", "diagram", ""),
    ]
    assert all(row.category in COLUMNS[row.benchmark] for row in PUBLISHED.itertuples())
