"""Generate the grounded style's questions.

Code determines the route, the reasoning and the answer, which a small teacher cannot do reliably. A
visual route is assigned only if the visual's own text contains the answer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scigram.core.hashing import compute_digest
from scigram.pipelines.documents.cells import Cell, read_cells
from scigram.pipelines.documents.cloze import Cloze, find_clozes, find_names
from scigram.pipelines.documents.quoting import contains_span, extract_numbers
from scigram.pipelines.documents.references import REFERENCE, find_cited_labels
from scigram.pipelines.documents.statements import PARENTHETICAL, SENTENCE_END
from scigram.text.stems import compute_containment, extract_content_stems

MAX_TITLE_WORDS = 14
TITLE_END = re.compile(r": |, | (?=(?:Values|Data|The|Each) )")
GENERIC_ROW_NAMES = {"all", "average", "mean", "none", "other", "overall", "random", "total"}

Row = dict[str, Any]


@dataclass(frozen=True)
class QuestionDraft:
    route: str
    question: str | Cloze  # a Cloze is not yet phrased as a question
    reasoning: str
    answer: str


def generate_question(claim: Row, visual: Row | None) -> QuestionDraft | None:
    """Return the best question that needs `visual`, or the best text-only one if it is None."""
    if visual is None:
        reasoning = f"The text states: “{claim['quote']}”"
        clozes = find_clozes(claim["claim"])
        return QuestionDraft("tqa", clozes[0], reasoning, clozes[0].answer) if clozes else None
    if visual["visual"] not in (find_cited_labels(claim["quote"]) or [visual["visual"]]):
        return None  # the claim's sentence cites a different visual
    # A question identifies a table by its caption, so a table without one is skipped.
    is_titled_table = visual["kind"] == "table" and extract_title(visual)
    cells = read_cells(visual["content"]) if is_titled_table else []
    generators = (
        _generate_cell_questions(claim, visual, cells),
        _generate_row_questions(claim, visual, cells),
        _generate_label_questions(claim, visual),
    )
    return next((draft for generator in generators for draft in generator), None)


def _generate_row_questions(claim: Row, visual: Row, cells: list[Cell]) -> Iterator[QuestionDraft]:
    """Yield MQA questions: the text identifies the row, and only the table has the value."""
    passage_numbers = extract_numbers(claim["passage"])
    # Longest row name first, then columns in hash order, so claims on one row use different ones.
    for cell in sorted(
        cells, key=lambda c: (-len(c.row), compute_digest(claim["claim"], c.column))
    ):
        masked = _mask_row_name(claim, cell, cells)
        if masked and not extract_numbers(cell.value) & passage_numbers:
            question = (
                f"The paper says of one entry in the table “{extract_title(visual)}”: “{masked}” "
                f"Which entry is it, and what is its value for {cell.column}?"
            )
            reasoning = (
                f"The text states: “{claim['quote']}” So the entry is “{cell.row}”. "
                + _describe_row(visual, cell, cells)
            )
            yield QuestionDraft("mqa", question, reasoning, f"{cell.row}, with {cell.value}")


def _mask_row_name(claim: Row, cell: Cell, cells: list[Cell]) -> str | None:
    """Return the claim with the row's name masked, or None if anything else reveals the row."""
    name = cell.row.strip("+−- ")
    unit = re.search(r"\((.+)\)", cell.stub)
    if name.lower() in GENERIC_ROW_NAMES or not (unit or re.search(r"[^\W\d]", name)):
        return None
    suffix = rf"(?= ?{re.escape(unit[1])})" if unit else r"s?(?![\w’-])"
    pattern = re.compile(rf"(?<![\w.-]){re.escape(name)}{suffix}", re.IGNORECASE)
    masked, count = pattern.subn("___", claim["claim"])
    is_named = extract_content_stems(name) & extract_content_stems(
        f"{claim['title']} {masked} {cell.column}"
    )
    has_row_value = any(c.row == cell.row and contains_span(masked, c.value) for c in cells)
    is_ambiguous = any(c.row != cell.row and c.row.strip("+−- ") == name for c in cells)
    if count != 1 or not pattern.search(claim["quote"]):
        return None
    return None if is_named or has_row_value or is_ambiguous else masked


def _generate_cell_questions(claim: Row, visual: Row, cells: list[Cell]) -> Iterator[QuestionDraft]:
    """Yield VQA questions for the claim's values that are in a row or column that it names."""
    for cell in cells:
        is_named = any(contains_span(claim["quote"], name) for name in (cell.row, cell.column))
        is_reported = len(cell.value) > 1 and contains_span(claim["claim"], cell.value)
        is_unique = sum(other.value == cell.value for other in cells) == 1
        if is_named and is_unique and is_reported:
            row = f"where {cell.stub} is {cell.row}" if cell.stub else f"in the row {cell.row}"
            title = extract_title(visual)
            question = f"In the table “{title}”, what is the value for {cell.column} {row}?"
            if not extract_numbers(cell.value) & extract_numbers(question):
                yield QuestionDraft("vqa", question, _describe_row(visual, cell, cells), cell.value)


def _describe_row(visual: Row, cell: Cell, cells: list[Cell]) -> str:
    values = "; ".join(f"{other.column}: {other.value}" for other in cells if other.row == cell.row)
    return f"In {visual['visual']}, the row “{cell.row}” reads {values}."


def _generate_label_questions(claim: Row, visual: Row) -> Iterator[QuestionDraft]:
    """Yield VQA questions if `visual` is relevant and contains the answer or the compared names."""
    if compute_relevance(claim, visual) < (0.2 if find_cited_labels(claim["quote"]) else 0.5):
        return
    description = f"is “{extract_title(visual)}”" if extract_title(visual) else "bears on this"
    for cloze in find_clozes(claim["claim"]):
        if observation := _describe_observation(cloze, claim, visual):
            reasoning = f"{visual['visual']} {description}. {observation} {claim['claim']}"
            yield QuestionDraft("vqa", cloze, reasoning, cloze.answer)


def compute_relevance(claim: Row, visual: Row) -> float:
    """Return the fraction of the claim's content stems that occur in `visual`.

    Names are excluded, since they recur in many visuals.
    """
    words = extract_content_stems(claim["claim"]) - extract_content_stems(
        " ".join(find_names(claim["claim"]))
    )
    return compute_containment(
        words, extract_content_stems(f"{visual['caption']} {visual['content']}")
    )


def _describe_observation(cloze: Cloze, claim: Row, visual: Row) -> str | None:
    """Return the reasoning step that cites the visual's content, or None if it has no evidence."""
    content = visual["content"]
    if cloze.kind == "direction":
        names = [name for name in find_names(claim["quote"]) if contains_span(content, name)]
        if len(names) < 2:
            return None
        return f"Comparing {', '.join(names[:-1])} and {names[-1]} in it shows:"
    printed = _find_printed_answer(cloze, content)
    if not printed:
        return None
    if visual["kind"] == "figure":
        return f"It has the label {printed}, and shows:"
    question_stems = extract_content_stems(f"{cloze.before} {cloze.after}")
    rows = [line.split(" | ") for line in content.splitlines() if contains_span(line, printed)]
    matching_rows = [
        row for row in rows if extract_content_stems(row[0]) & question_stems or len(row) == 2
    ]
    if len(matching_rows) != 1:
        return None
    return f"Its row “{matching_rows[0][0]}” has {printed}, which shows:"


def _find_printed_answer(cloze: Cloze, content: str) -> str | None:
    """Return the answer as printed in `content`, or None. Round numbers may be axis ticks, so
    they are ignored."""
    if cloze.kind == "name":
        return cloze.answer if contains_span(content, cloze.answer) else None
    value = re.search(r"\d[\d.,]*%?", cloze.answer) if cloze.kind == "number" else None
    is_distinctive = value and not re.fullmatch(r"\d|\d+[05]|0\.\d", value[0])
    return value[0] if value and is_distinctive and contains_span(content, value[0]) else None


def extract_title(visual: Row) -> str:
    """Return the start of the caption, which identifies `visual` without revealing its number."""
    caption = PARENTHETICAL.sub("", REFERENCE.sub("", visual["caption"], count=1)).strip(" .:|")
    words = TITLE_END.split(SENTENCE_END.split(caption)[0])[0].rstrip(".").split()
    return " ".join(words[:MAX_TITLE_WORDS]) + ("…" if words[MAX_TITLE_WORDS:] else "")
