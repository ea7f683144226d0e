"""Find the exercises that have a solution and are about exactly one figure."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element

from scigram.questions.image_references import refers_to_image
from scigram.readers.blocks import Block, Exercise, Figure, Heading, Paragraph
from scigram.readers.exercise_text import build_exercise
from scigram.readers.figure_links import FigureResolver
from scigram.readers.roles import Role, classify_element, classify_heading, get_tag
from scigram.readers.sections import ANSWER

type Match = tuple[list[str], Exercise | None]  # the URLs of the exercise's images


def attach_exercises(blocks: list[Block], resolver: FigureResolver) -> list[Block]:
    """Return `blocks` with the `exercises` of each figure set."""
    exercises = defaultdict(list)
    for urls, exercise in [*_find_marked_exercises(resolver), *_find_plain_exercises(blocks)]:
        if exercise and len(set(urls)) == 1:
            exercises[urls[0]].append(exercise)
    return [
        replace(block, exercises=tuple(exercises[block.url]))
        if isinstance(block, Figure)
        else block
        for block in blocks
    ]


def _find_marked_exercises(resolver: FigureResolver) -> Iterator[Match]:
    """Yield the exercises of each `problem` element that a `solution` element follows."""
    for problem in resolver.iterate_visible_elements("problem", "div"):
        solution = next(problem.itersiblings("{*}*"), None)
        if solution is None or classify_element(problem) is not Role.PROBLEM:
            continue
        if classify_element(solution) is not Role.SOLUTION:
            continue
        own_urls = resolver.list_contained_urls(problem) + resolver.list_linked_urls(problem)
        urls = own_urls or _list_preceding_urls(problem, resolver)
        parts = _split_into_parts(problem, solution) if urls else []
        for question, answer in parts:
            if _has_table(question) or _has_table(answer):
                continue
            exercise = build_exercise(*map(resolver.collect_blocks, (question, answer)))
            # Several questions share this figure, and some of them are on the lesson alone.
            is_shared = not own_urls or question is not problem
            if exercise and (not is_shared or refers_to_image(exercise.question)):
                yield urls, exercise


def _list_preceding_urls(problem: _Element, resolver: FigureResolver) -> list[str]:
    """Return the images of the figure directly before the set of exercises that has `problem`."""
    sets = [node for node in problem.iterancestors() if classify_element(node) is Role.EXERCISES]
    siblings = sets[-1].itersiblings("{*}*", preceding=True) if sets else iter(())
    urls = []
    for sibling in siblings:
        if get_tag(sibling) == "figure":
            urls += resolver.list_contained_urls(sibling)
        elif _has_content(sibling) and (urls or not _is_exercise_heading(sibling)):
            break
    return urls


def _get_text(element: _Element) -> str:
    return "".join(map(str, element.itertext())).strip()


def _is_exercise_heading(element: _Element) -> bool:
    return classify_heading(_get_text(element)) is Role.EXERCISES


def _has_content(element: _Element) -> bool:
    return len(element) > 0 or bool(_get_text(element))


def _split_into_parts(problem: _Element, solution: _Element) -> list[tuple[_Element, _Element]]:
    """Return the pairs of list items if both are lists of one length, or else the whole pair."""
    questions, answers = (
        element.findall("{*}ol/{*}li") or element.findall("{*}list/{*}item")
        for element in (problem, solution)
    )
    if questions and len(questions) == len(answers):
        return list(zip(questions, answers, strict=True))
    return [(problem, solution)]


def _has_table(element: _Element) -> bool:
    return element.find(".//{*}table") is not None


def _find_plain_exercises(blocks: list[Block]) -> Iterator[Match]:
    """Yield the exercises under a heading such as "Review questions" that end in "Answer: ..."."""
    is_exercise_section, problem = False, list[Block]()
    for block in blocks:
        match = ANSWER.match(block.text) if isinstance(block, Paragraph) else None
        if isinstance(block, Heading):
            is_exercise_section, problem = classify_heading(block.text) is Role.EXERCISES, []
        elif match and is_exercise_section:
            answer = Paragraph(match.string[match.end() :].strip())
            urls = [part.url for part in problem if isinstance(part, Figure)]
            yield urls, build_exercise(problem, [answer])
            problem = []
        else:
            problem.append(block)
