"""A seeded sample of a table of questions."""

import pandas as pd

from scigram.core.hashing import compute_digest


def limit_questions(
    questions: pd.DataFrame, groups: pd.Series, limit: int | None, seed: int
) -> pd.DataFrame:
    """Return whole `groups` of `questions`, with at most `limit` rows unless one group has more.

    The sample does not depend on the row order, and a larger `limit` extends it.
    """
    if limit is None or len(questions) <= limit:
        return questions
    sizes = groups.value_counts()
    totals = sizes[sorted(sizes.index, key=lambda name: compute_digest(seed, name))].cumsum()
    return questions[groups.isin(totals.index[totals <= max(limit, totals.iloc[0])])]
