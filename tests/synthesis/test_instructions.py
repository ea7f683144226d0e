import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.pipelines.synthesis.instructions import write_instructions


def test_no_kept_rows_raises_with_reason_counts_and_report_path(prompt):
    captions = pd.DataFrame({"sha256": "a", "rejected": ["looping", "looping", "unsupported"]})
    empty = pd.DataFrame(columns=["sha256", "source", "rejected"])
    requests = prompt("describe_requests")
    with pytest.raises(UserError, match=r"\(looping 2, unsupported 1\). The report"):
        write_instructions(captions, empty, empty, empty, requests, prompt("answer"))
