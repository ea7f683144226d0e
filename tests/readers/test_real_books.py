from pathlib import Path

import pytest

from scigram.readers.curriculum import read_curriculum

DATA = Path(__file__).parents[3] / "shared/data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


@pytest.mark.parametrize(
    ("name", "lesson_count", "min_glossary_terms", "min_figures"),
    [
        ("textbooks/openstax-astronomy", 26, 90, 95),
        ("textbooks/openstax-concepts-of-biology", 28, 290, 114),
        ("textbooks/openstax-physics", 17, 84, 98),
        ("textbooks/siyavula-natural-sciences", 8, 135, 345),
        ("tqa/lesson_L_0002.json", 1, 4, 8),
        ("papers/jner-electrical-stimulation.pdf", 1, 0, 6),
    ],
)
def test_real_book_has_expected_counts_and_no_residual_markup(
    name, lesson_count, min_glossary_terms, min_figures
):
    book = read_curriculum(DATA / name)
    assert book.topics.source.nunique() == lesson_count
    assert book.key_terms.query("origin == 'glossary'").term.nunique() >= min_glossary_terms
    assert len(book.figures) >= min_figures
    residue = r"\[link\]|\( *\)|\{:|</|\*\*|Teacher Support|Get learners|will be able to:|Toggle"
    assert not book.topics.text.str.contains(residue).any()
