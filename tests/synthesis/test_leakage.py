import pandas as pd
import pytest

from scigram.gates import kept
from scigram.pipelines.synthesis.checks import check_questions
from scigram.pipelines.synthesis.instructions import write_instructions
from scigram.pipelines.synthesis.options import CheckOptions, QuestionGateOptions
from scigram.pipelines.synthesis.selection import select_questions
from scigram.pipelines.synthesis.splitting import choose_test_questions
from scigram.pipelines.synthesis.statistics import describe_subsets

NO_ROWS = pd.DataFrame(columns=["sha256", "source", "caption", "rejected"])
GATES = QuestionGateOptions(distinct_options=True, min_key_lead=0, max_blind_share=1)


def build_question(question_id, diagram, **fields):
    return {
        "question_id": question_id,
        "sha256": diagram,
        "image": diagram,
        "kind": "generated",
        "form": "free",
        "question": "What builds proteins?",
        "options": ["Ribosome", "Vacuole"],
        "answer": 0,
        "rejected": None,
    } | fields


def test_leaked_held_out_question_is_neither_scored_nor_exported(prompt):
    rows = [
        build_question("train", "a"),
        build_question("masked_train", "a", question="What is K?", image="a-masked"),
        build_question("copy", "b", options=["Wall", "Ribosome"], answer=1),
        build_question("other_answer", "b", answer=1),
        build_question("masked", "b", question="What is K?", image="b-masked"),
    ]
    questions, held_out = pd.DataFrame(rows), pd.DataFrame({"sha256": ["b"]})
    test = choose_test_questions(questions, held_out, pd.DataFrame(), 0)
    assert test["rejected"].fillna("").tolist() == ["trained_on", "", ""]
    prompts = prompt("describe_requests"), prompt("answer")
    instructions = write_instructions(NO_ROWS, questions, NO_ROWS, held_out, *prompts)
    assert instructions.groupby("split")["instruction_id"].agg(list).to_dict() == {
        "train": ["vit-train", "vit-masked_train"],
        "test": ["vit-other_answer", "vit-masked"],
    }


def test_generated_copy_of_a_benchmark_question_is_rejected():
    drafts = pd.DataFrame([build_question("copy", "a"), build_question("other", "b", answer=1)])
    checked = check_questions(drafts, None, None, CheckOptions(key=False, blind=False))
    benchmark = drafts.head(1).assign(has_image=True)
    questions = select_questions(checked, checked.head(0), GATES, 0, benchmark)
    assert questions["rejected"].fillna("").tolist() == ["test_question", ""]


@pytest.mark.parametrize(
    ("blind", "expected"), [([None, None], None), ([False, None], 0.0), ([True, None], 0.5)]
)
def test_text_only_fraction_is_null_unless_measured(blind, expected):
    drafts = pd.DataFrame([build_question("first", "a"), build_question("second", "b")])
    checked = check_questions(drafts, None, None, CheckOptions(key=False, blind=False))
    assert checked["blind"].isna().all()
    questions = select_questions(checked.assign(blind=blind), checked.head(0), GATES, 0)
    statistics = describe_subsets(NO_ROWS, questions, NO_ROWS)["vit"]
    assert len(kept(questions)) == 2
    assert statistics["blind_share"] == statistics["blind_share_before_cap"] == expected


def test_empty_subsets_are_logged_with_their_cause_and_setting(prompt, caplog):
    captions = pd.DataFrame({"sha256": "a", "rejected": ["cut_off", "cut_off", "looping"]})
    questions = pd.DataFrame([build_question("only", "a")])
    m3 = pd.DataFrame({"source": ["own"], "rejected": "test_image"})
    prompts = prompt("describe_requests"), prompt("answer")
    write_instructions(captions, questions, m3, questions[["sha256"]], *prompts)
    align, vit, m3 = caplog.messages
    assert "2 of 3 rows were rejected as `cut_off`" in align
    assert "synthesis.captions.sampling.max_tokens" in align
    assert "synthesis.held_out_share" in vit
    assert "`test_image`. Check `benchmark`" in m3
