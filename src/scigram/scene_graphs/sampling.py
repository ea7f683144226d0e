"""The sampler, which selects the questions of one image and of its counterfactuals."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from random import Random
from typing import Annotated, NamedTuple

from pydantic import Field

from scigram.core.options import Options
from scigram.scene_graphs.candidates import Candidate, Scene, match_questions
from scigram.scene_graphs.generators import Question, QuestionGenerator
from scigram.scene_graphs.preparation import MIN_CONFIDENCE

MAX_OPTION_COUNT = 4
TWO_OPTION_BIAS = 0.2  # in questions by which the free-form count may lead or lag


class SamplingOptions(Options):
    questions_per_diagram: int = Field(10, ge=0)
    task_weights: dict[str, Annotated[float, Field(ge=0)]] = Field({})  # 1 if not listed
    max_task_fraction: float = Field(0.2, gt=0, le=1)
    free_form_fraction: float = Field(0.5, ge=0, le=1)
    pair_fraction: float = Field(0.7, ge=0, le=1)
    min_confidence: float = Field(MIN_CONFIDENCE, ge=0, le=1)
    seed: int = 0


class Sample(NamedTuple):
    """One question, on one image or on both images of a pair."""

    task: str
    scenes: tuple[Scene, ...]
    questions: Candidate  # one for each of `scenes`; the text of the first is used for all
    options: list[str]  # empty if it is asked free-form


class Sampler:
    """Samples for one original image. The result depends only on its scenes and the options."""

    def __init__(
        self, original: Scene, generators: Mapping[str, QuestionGenerator], options: SamplingOptions
    ) -> None:
        self._original, self._generators, self._options = original, generators, options
        self._seed = f"{options.seed} {original.sha256}"
        self._random = Random(self._seed)
        self._questions: dict[tuple[str, str], list[Question]] = {}
        self._samples: list[Sample] = []
        self._answer_indexes: Counter[tuple[int, int]] = Counter()

    def sample_questions(self, counterfactuals: Sequence[Scene]) -> list[Sample]:
        """Return the paired questions, and then those that fill each image's budget."""
        budget = self._options.questions_per_diagram
        pair_count = round(budget * self._options.pair_fraction)
        for index, counterfactual in enumerate(counterfactuals):
            limit = ceil(pair_count * (index + 1) / len(counterfactuals))
            scenes = (self._original, counterfactual)
            self._fill_budget(scenes, limit, partial(self._list_pairs, counterfactual))
        for scene in (self._original, *counterfactuals):
            list_singles = partial(self._list_singles, scene, bool(counterfactuals))
            self._fill_budget((scene,), budget, list_singles)
        return self._samples

    def _fill_budget(
        self,
        scenes: tuple[Scene, ...],
        limit: int,
        list_candidates: Callable[[str], list[Candidate]],
    ) -> None:
        """Add samples on `scenes` until the first of them has `limit`, or no task has more."""
        options = self._options
        max_per_task = max(1, int(options.questions_per_diagram * options.max_task_fraction))
        own = [sample for sample in self._samples if any(s is scenes[0] for s in sample.scenes)]
        task_counts = Counter(sample.task for sample in own)
        used = {(sample.task, *_get_key(sample.questions[0])) for sample in own}
        weights = {task: options.task_weights.get(task, 1) for task in self._generators}
        weights = {task: weight for task, weight in weights.items() if weight}
        pools: dict[str, list[Candidate]] = {}
        while weights and task_counts.total() < limit:
            (task,) = self._random.choices(list(weights), list(weights.values()))
            if task_counts[task] >= max_per_task:
                del weights[task]
                continue
            if task not in pools:
                pools[task] = list_candidates(task)
            pool = [item for item in pools[task] if (task, *_get_key(item[0])) not in used]
            if not pool:
                del weights[task]
                continue
            candidate = self._draw_candidate(pool)
            used.add((task, *_get_key(candidate[0])))
            task_counts[task] += 1
            self._samples.append(Sample(task, scenes, candidate, self._draw_options(candidate)))

    def _list_singles(self, scene: Scene, has_pairs: bool, task: str) -> list[Candidate]:
        """Return the questions that may be asked of `scene` alone: those that need the image."""
        questions = self._generate_questions(scene, task)
        if scene.content == "book":
            questions = [question for question in questions if not question.is_factual]
        elif scene.content == "figure" and has_pairs:
            originals = self._generate_questions(self._original, task)
            facts = {(_get_key(item), item.answer) for item in originals if item.is_factual}
            questions = [item for item in questions if (_get_key(item), item.answer) not in facts]
        return [(question,) for question in questions]

    def _list_pairs(self, counterfactual: Scene, task: str) -> list[Candidate]:
        originals = self._generate_questions(self._original, task)
        return match_questions(originals, self._generate_questions(counterfactual, task))

    def _generate_questions(self, scene: Scene, task: str) -> list[Question]:
        """Return the questions of `task`. All scenes get one seed, so their subjects coincide."""
        key = scene.sha256, task
        if key not in self._questions:
            questions = scene.run_generator(task, self._generators[task], f"{self._seed} {task}")
            self._questions[key] = list(filter(self._has_allowed_form, questions))
        return self._questions[key]

    def _has_allowed_form(self, question: Question) -> bool:
        if self._options.free_form_fraction == 0:
            return bool(question.distractors)
        return self._options.free_form_fraction < 1 or question.answer_type != "choice"

    def _draw_candidate(self, pool: list[Candidate]) -> Candidate:
        """Return a candidate of a uniformly drawn variant and answer."""
        for field in ("variant", "answer"):
            values = [getattr(candidate[0], field) for candidate in pool]
            drawn = self._random.choice(list(dict.fromkeys(values)))
            pool = [item for item, value in zip(pool, values, strict=True) if value == drawn]
        return self._random.choice(pool)

    def _draw_options(self, candidate: Candidate) -> list[str]:
        """Return shuffled options, with the answer at the least used index, or [] if free-form."""
        answers = [question.answer for question in candidate]
        if not self._is_choice(candidate):
            return []
        others = [*answers[1:], *_list_shared_distractors(candidate)][: MAX_OPTION_COUNT - 1]
        self._random.shuffle(others)
        count = len(others) + 1
        index = min(
            range(count), key=lambda i: (self._answer_indexes[count, i], self._random.random())
        )
        others.insert(index, answers[0])
        self._answer_indexes.update((count, others.index(answer)) for answer in answers)
        return others

    def _is_choice(self, candidate: Candidate) -> bool:
        """Return True to ask with options. Earlier samples of a fixed form are compensated for."""
        if any(question.answer_type == "choice" for question in candidate):
            return True
        if not all(question.distractors for question in candidate):
            return False
        expected = self._options.free_form_fraction * (len(self._samples) + 1)
        actual = sum(not sample.options for sample in self._samples)
        # Two options teach least, so such a question is the first to lose them.
        bias = TWO_OPTION_BIAS if len(candidate[0].distractors) == 1 else -TWO_OPTION_BIAS
        if not 0 < self._options.free_form_fraction < 1:
            return self._options.free_form_fraction == 0
        return self._random.random() >= expected - actual + bias


def _get_key(question: Question) -> tuple[str, str]:
    return question.variant, question.subject


def _list_shared_distractors(candidate: Candidate) -> Iterator[str]:
    first, *others = candidate
    for distractor in first.distractors:
        if all(distractor in other.distractors for other in others):
            yield distractor
