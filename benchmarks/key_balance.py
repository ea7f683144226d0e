"""The coefficient of variation of the correct answer's position, beside a plain shuffle."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import build_argument_parser, create_temp_directory
from results import report

from scigram.questions.shuffling import balance_answers, compute_answer_variation
from scigram.readers.benchmarks.sources import PublicSource

TARGET = 0.02
SEEDS = range(10)


def load_question_sets(data: Path, directory: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    text = json.loads((data / "tqa/val_nondiagram_questions.json").read_bytes())
    lesson = {"topics": {}, "questions": {"nonDiagramQuestions": text}}
    (directory / "tqa_v1_val.json").write_text(json.dumps([lesson]))
    shutil.copy(data / "scienceqa/problems_no_rationale.json", directory / "problems.json")
    sources = [
        ("tqa", ["validation"], directory),
        ("scienceqa", ["train", "validation", "test"], directory),
        ("arc", ["test"], data / "arc"),
        ("openbookqa", ["train", "test"], data / "openbookqa"),
    ]
    for name, splits, path in sources:
        yield name, pd.concat([PublicSource(name, split, path).read_split() for split in splits])
    yield "ai2d", read_flat_ai2d(data / "ai2d/questions_flat.json")


def read_flat_ai2d(path: Path) -> pd.DataFrame:
    rows = pd.read_json(path, dtype=False)
    options = [re.split(r"(?:\n|  )[A-D]\) ", text)[1:] for text in rows["user_text"]]
    return rows.assign(options=options, answer=rows["correct_index"])


def shuffle_uniformly(questions: pd.DataFrame, seed: int) -> pd.DataFrame:
    sizes = questions["options"].map(len)
    return questions.assign(answer=np.random.default_rng(seed).integers(sizes))


def main() -> None:
    data = build_argument_parser(__doc__).parse_args().data
    print(f"1,000 questions a source; mean of {len(SEEDS)} seeds")
    for name, questions in load_question_sets(data, create_temp_directory()):
        samples = [(questions.sample(1000, random_state=seed), seed) for seed in SEEDS]
        original_variation = np.mean([compute_answer_variation(rows) for rows, _ in samples])
        shuffled_variation = np.mean(
            [compute_answer_variation(shuffle_uniformly(*sample)) for sample in samples]
        )
        ours = [compute_answer_variation(balance_answers(*sample)) for sample in samples]
        report(
            f"Variation of the correct answer's position, {name}",
            f"{np.mean(ours):.3f}, at worst {max(ours):.3f}",
            f"{shuffled_variation:.3f} shuffled, {original_variation:.3f} as given",
            target=f"< {TARGET}",
        )


if __name__ == "__main__":
    main()
