"""M3: existing training questions, decontaminated and with balanced answer positions."""

import pandas as pd

from scigram.gates import kept, reject
from scigram.images.copies import find_copies
from scigram.pipelines.synthesis.leakage import flag_image_questions
from scigram.protocols.models import ImageEncoder, ImageStore
from scigram.questions.answers import get_correct_answers, is_multiple_choice
from scigram.questions.overlap import find_repeated_questions
from scigram.questions.shuffling import balance_answers
from scigram.questions.sources import TEST_SPLIT, store_questions

TQA_SUBTYPES = ("multiple_choice", "true_or_false", "diagram")  # those that the paper trains on


def build_m3(
    train_questions: pd.DataFrame | None,
    benchmark_questions: pd.DataFrame,
    image_store: ImageStore,
    image_encoder: ImageEncoder,
    seed: int,
    held_out: pd.DataFrame | None = None,
    vit_questions: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return the M3 subset: the training questions, with test images and questions rejected.

    The columns are those of `store_questions` and `answer_before`, the correct answer's index
    before shuffling. `question_id` is prefixed with the source, so it is unique in the table.

    `train_questions` is the catalog entry as it loads; `benchmark_questions` is already stored.
    `held_out` has the `sha256` of each diagram of the test split, which are test images too. The
    `vit_questions` on those diagrams are test questions.
    """
    questions = store_questions(train_questions, image_store)
    tests = [benchmark_questions, questions[questions["rejected"] == TEST_SPLIT]]
    test_images = {image for table in tests for image in table["image"].dropna()}
    test_images.update([] if held_out is None else held_out["sha256"])
    if held_out is not None and vit_questions is not None:
        is_held_out = vit_questions["sha256"].isin(held_out["sha256"])
        tests.append(flag_image_questions(kept(vit_questions[is_held_out])))
    is_repeat = pd.concat([find_repeated_questions(questions, table) for table in tests], axis=1)
    copies = find_copies(kept(questions)["image"].dropna(), test_images, image_store, image_encoder)
    reasons = {
        "test_image": questions["image"].isin([*test_images, *copies["sha256"]]),
        "test_question": is_repeat.any(axis=1),
        "question_type": (questions["source"] == "tqa") & ~questions["subtype"].isin(TQA_SUBTYPES),
        "key_offered_twice": _flag_duplicate_answers(questions),
    }
    questions = reject(questions, reasons).assign(
        question_id=questions["source"] + "-" + questions["question_id"],
        answer_before=questions["answer"],
    )
    return _balance_by_source(questions, seed)


def _balance_by_source(questions: pd.DataFrame, seed: int) -> pd.DataFrame:
    shuffled = kept(questions[is_multiple_choice(questions)])
    balanced = [balance_answers(rows, seed) for _, rows in shuffled.groupby("source")]
    others = questions.drop(shuffled.index)
    return pd.concat([*balanced, others]).sort_index().astype({"answer": "Int64"})


def _flag_duplicate_answers(questions: pd.DataFrame) -> list[bool]:
    pairs = zip(questions["options"], get_correct_answers(questions), strict=True)
    return [list(options).count(answer) > 1 for options, answer in pairs]
