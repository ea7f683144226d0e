"""Step 9, first half: select the test questions, and generate each model's answers."""

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.core.options import Sampling
from scigram.core.tables import list_records, shuffle_rows
from scigram.gates import kept, reject
from scigram.pipelines.documents.options import AnsweringOptions, ContextOptions
from scigram.pipelines.documents.records import RECORD_PREFIX, store_images
from scigram.pipelines.documents.turns import build_response_regex, read_part
from scigram.protocols.models import ChatRequest, ImageStore, Prompt, Student
from scigram.scoring.models import iterate_student_models

QUESTION_COLUMNS = [
    "benchmark",
    "question_id",
    "cluster",
    "category",
    "question",
    "answer",
    "where_to_look",
]


def choose_open_questions(
    samples: pd.DataFrame,
    instructions: pd.DataFrame,
    open_questions: pd.DataFrame | None,
    images: ImageStore,
    prompt: Prompt,
    options: AnsweringOptions,
) -> pd.DataFrame:
    """Return the test questions: the held-out papers' samples, and external datasets' questions
    on images and papers that were not trained on."""
    held_out = instructions[instructions["split"] == "test"].merge(
        samples[["claim_id", "question", "answer", "where_to_look"]],
        left_on="instruction_id",
        right_on="claim_id",
    )
    names = {"claim_id": "question_id", "source": "cluster", "subset": "category"}
    tables = [held_out.rename(columns=names).assign(benchmark="held_out_papers")]
    if open_questions is not None:
        training = instructions[instructions["split"] == "train"]
        tables.append(_prepare_external_questions(open_questions, training, images, prompt))
    questions = pd.concat(tables, ignore_index=True)
    questions = reject(
        questions.reindex(columns=[*QUESTION_COLUMNS, "prompt", "image", "rejected"]), {}
    )
    if kept(questions).empty:
        raise UserError(
            "There are no test questions: no held-out paper has a sample. Give more papers, raise "
            "`documents.studies.held_out_share`, or set `open_questions` to a file of questions."
        )
    shuffled = shuffle_rows(kept(questions), ["question_id"], 0).groupby("benchmark")
    selected = shuffled.head(options.max_questions or len(questions))
    return reject(questions, {"over_cap": ~questions.index.isin(selected.index)})


def _prepare_external_questions(
    questions: pd.DataFrame, training: pd.DataFrame, images: ImageStore, prompt: Prompt
) -> pd.DataFrame:
    sha256s = store_images(questions["image"], images)
    rows = list_records(questions.assign(image=sha256s))
    table = questions.assign(
        question_id=[
            compute_digest(row["question"], row["image"], row["context"])[:16] for row in rows
        ],
        cluster=[row["paper"] or row["image"] or row["question"] for row in rows],
        prompt=[prompt.fill(question=row["question"], context=row["context"]) for row in rows],
        image=[[row["image"]] if row["image"] else [] for row in rows],
    )
    training_images = set(training["image"].explode().dropna())
    papers = training["source"].str.removeprefix(RECORD_PREFIX).str.removesuffix(".pdf")
    reasons = {
        "trained_on": sha256s.isin(training_images) | table["paper"].isin(papers),
        "duplicate": table.duplicated(["benchmark", "question_id"]),
    }
    return reject(table, reasons)


def write_answers(
    questions: pd.DataFrame,
    tuned_models: pd.DataFrame,
    student: Student,
    options: AnsweringOptions,
    context: ContextOptions,
) -> pd.DataFrame:
    """Return each model's greedy response to each question.

    A response that ends before its answer is `unanswered`, and counts as incorrect.
    """
    kept_questions = kept(questions)
    sampling = Sampling(max_tokens=context.reply_tokens, temperature=0, top_p=1)
    requests = [
        ChatRequest(
            row["prompt"],
            sampling,
            tuple(row["image"]),
            build_response_regex(bool(row["where_to_look"]), options.max_line_characters),
        )
        for row in list_records(kept_questions)
    ]
    tables = []
    for name, model in iterate_student_models(options.models, student, tuned_models):
        responses = [response.text for response in model.generate(requests, f"Answering ({name})")]
        tables.append(kept_questions[QUESTION_COLUMNS].assign(model=name, reply=responses))
    answers = pd.concat(tables, ignore_index=True)
    predicted = answers["reply"].map(lambda response: read_part(response, "answer"))
    unanswered = pd.Series("no_answer", answers.index, "str").where(predicted == "")
    return answers.assign(given=predicted, unanswered=unanswered)
