import csv
import io
import json

import pandas as pd
import pytest
from kedro.runner import SequentialRunner

from scigram.core.errors import UserError
from scigram.gates import kept
from scigram.pipelines.review.model_rating import rate_with_model
from scigram.pipelines.review.options import SampleOptions
from scigram.pipelines.review.pipeline import create_pipeline
from scigram.pipelines.review.ratings import gather_ratings
from scigram.pipelines.review.results import count_shares, measure_agreement
from scigram.pipelines.review.sampling import draw_sample
from scigram.readers.ratings import list_rating_files, read_ratings
from scigram.text.escaping import write_csv

HEADER = ["sample", "rater", "item", "criterion", "answer"]
SIZES = {"diagrams": 9, "captions": 9, "questions": 9, "question_kinds": ["generated", "label"]}


def draw_test_sample(tables, **changes):
    options = SampleOptions(**SIZES | {"seed": 0} | changes)
    return draw_sample(tables["diagrams"], tables["captions"], tables["questions"], options)


@pytest.fixture
def sample(tables):
    return draw_test_sample(tables)


@pytest.fixture
def ratings_directory(tmp_path):
    (tmp_path / "01_raw/ratings").mkdir(parents=True)
    return tmp_path / "01_raw/ratings"


@pytest.fixture
def write_ratings(ratings_directory, sample):
    """Return a function that writes a rater's `is_diagram` answers for the three diagrams."""

    def write_rating_file(
        rater, answers, file=None, sample_id=sample["sample"][0], encoding="utf-8", **dialect
    ):
        text, pairs = io.StringIO(), zip(sample["item"], answers, strict=False)
        rows = [[sample_id, rater, item, "is_diagram", answer] for item, answer in pairs]
        csv.writer(text, **dialect).writerows([HEADER, *rows])
        (ratings_directory / (file or f"{rater}.csv")).write_bytes(text.getvalue().encode(encoding))

    return write_rating_file


@pytest.fixture
def load_ratings(ratings_directory, sample):
    def read_rating_files(model_ratings=None):
        none = rate_with_model(sample, None, None, "any")
        rows = read_ratings(list_rating_files(ratings_directory))
        return gather_ratings(rows, none if model_ratings is None else model_ratings, sample)

    return read_rating_files


@pytest.fixture
def run_review(make_catalog, tables):
    """Return a function that runs the review pipeline on the project's catalog."""
    for name in ("diagrams", "captions", "questions"):
        make_catalog().save(name, tables[name])

    def run_pipeline():
        catalog = make_catalog({"params:review.sample": SampleOptions(**SIZES, seed=0)})
        SequentialRunner().run(create_pipeline(), catalog)
        return catalog

    return run_pipeline


def test_sample_has_only_kept_rows_and_ignores_row_order(tables, sample):
    assert sample["kind"].value_counts().to_dict() == {"diagram": 3, "caption": 2, "question": 2}
    label = sample.set_index("question_id").loc["q2"]
    assert label["image"] != label["sha256"]  # the masked image
    large_tables = tables | {
        "diagrams": pd.DataFrame({"sha256": [f"{n:064x}" for n in range(500)]})
    }
    reversed_tables = {name: table[::-1] for name, table in large_tables.items()}
    assert draw_test_sample(large_tables).equals(draw_test_sample(reversed_tables))
    assert (
        draw_test_sample(large_tables)["sample"][0]
        != draw_test_sample(large_tables, seed=1)["sample"][0]
    )
    assert list(draw_test_sample(tables, question_kinds=["label"])["question_id"].dropna()) == [
        "q2"
    ]


def test_page_persists_answers_across_reloads_and_downloads_them(
    run_review, open_page, ratings_directory, malicious_text
):
    catalog = run_review()
    assert catalog.load("review_shares").empty
    page = open_page(catalog.get("review_page").get_location())
    page.fill("#rater", '=Zoë "Z";@1')
    page.click("text=Start")
    page.get_by_role("group", name="Is this picture a diagram?").get_by_text("no").click()
    for key in ("1", "2", "4", "ArrowRight", "1"):
        page.keyboard.press(key)
    page.reload()
    assert page.inner_text("#heading") == "Diagram 2 of 3"
    assert page.inner_text("#done") == "1 of 7 complete"
    page.click("[aria-pressed=true]")  # clears the answer
    seen = []
    for _ in range(5):
        page.keyboard.press("ArrowRight")
        seen.append(page.inner_text("#subject"))
        page.keyboard.type("1" * 7)
    assert sum(text.count(malicious_text) for text in seen) == 3
    assert page.evaluate("document.images.length == 1 && document.images[0].naturalWidth") == 90
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(file := ratings_directory / download.value.suggested_filename)
    assert ""","'=Zoë ""Z"";'@1",""" in file.read_text(encoding="utf-8-sig")

    catalog = run_review()
    ratings = catalog.load("ratings")
    assert list(ratings["answer"][:4]) == ["no", "yes", "easy", "very hard"]
    assert list(ratings["rejected"].dropna()) == ["unanswered"] * 4
    shares = catalog.load("review_shares").set_index(["criterion", "answer"])
    assert shares.index.levshape[0] == 16 and shares.loc[("is_diagram", "no"), "share"] == 50

    page.click("#change-rater")
    page.fill("#rater", "Another")
    page.keyboard.press("Enter")
    assert page.inner_text("#done") == "0 of 7 complete"


def test_page_works_with_a_warning_if_local_storage_fails(run_review, open_page):
    open_page.context.add_init_script(
        "Storage.prototype.setItem = () => { throw new Error('full') }"
    )
    page = open_page(run_review().get("review_page").get_location())
    page.fill("#rater", "Ann")
    page.keyboard.press("Enter")
    page.keyboard.type("1111")
    assert page.is_visible("#no-storage") and page.inner_text("#done") == "1 of 7 complete"


def test_spreadsheet_encodings_and_delimiters_are_parsed(
    write_ratings, load_ratings, ratings_directory
):
    write_ratings("Zoë", ["Yes", "NO ", ""], encoding="cp1252", delimiter=";")
    write_ratings("Bo", ["TRUE", "FALSE", "n/a"], "bo.txt", encoding="utf-16", delimiter="\t")
    write_ratings("Cy", ["y", "n", "y"], encoding="utf-8-sig", quoting=csv.QUOTE_ALL)
    for name in ("Cy.xlsx", "~$Cy.xlsx", ".~lock.Cy.csv#"):
        (ratings_directory / name).write_bytes(b"\0")
    answers = kept(load_ratings()).groupby("rater")["answer"].agg(" ".join).to_dict()
    assert answers == {"Bo": "yes no", "Cy": "yes no yes", "Zoë": "yes no"}
    overall, only = measure_agreement(load_ratings()).itertuples()
    assert (only.raters, only.items, only.kappa, only.ac1) == ("Bo, Cy, Zoë", 2, 1, 1)
    assert (overall.criterion, overall.raw_agreement) == ("overall", 100)


def test_every_file_is_either_read_or_reported(
    write_ratings, run_review, ratings_directory, sample, caplog
):
    write_ratings("Ana", ["yes", "", ""], "ana.csv")
    write_ratings("Ben", ["yes", "no"], "ben")
    row = [sample["sample"][0], "Cy", sample["item"][0], "is_diagram", "no"]
    (ratings_directory / "cy.json").write_text(json.dumps([dict(zip(HEADER, row, strict=True))]))
    run_review()
    unread_names = ["ana.xlsx", "dee.zip", "scan.pdf"]
    for name in unread_names:
        (ratings_directory / name).write_bytes(b"PK\x03\x04\0\xff")
    ratings = run_review().load("ratings")
    assert kept(ratings)["rater"].value_counts().to_dict() == {"Ana": 1, "Ben": 2, "Cy": 1}
    assert list(ratings.loc[ratings["rejected"] == "unread_file", "file"]) == unread_names
    assert all(name in caplog.text for name in unread_names)


def test_duplicate_ratings_and_other_samples_are_rejected(write_ratings, load_ratings, caplog):
    write_ratings("Ann", ["yes", "no"])
    write_ratings("ann", ["yes", "no", "no"], "later.csv")
    write_ratings("Bo", ["yes"], sample_id="s-00000000")
    ratings = load_ratings()
    assert ratings["rejected"].value_counts().to_dict() == {"duplicate": 2, "other_sample": 1}
    assert "Bo.csv rates sample s-00000000" in caplog.text
    assert list(count_shares(ratings, "any")["n"]) == [1, 2] and measure_agreement(ratings).empty


@pytest.mark.parametrize(
    ("rater", "answer", "file", "message"),
    [
        ("Bo", "maybe", "b.csv", "b.csv, line 2: 'maybe' does not answer .* yes, no"),
        ("", "yes", "b.csv", "line 2: the rater is empty"),
        ("Ann", "no", "b.csv", "Ann gives different answers .* in Ann.csv and b.csv"),
        ("Bo", "no", "b.xlsx", "Save it as b.csv"),
    ],
)
def test_invalid_rating_file_is_named_in_the_error(
    write_ratings, load_ratings, rater, answer, file, message
):
    write_ratings("Ann", ["yes"])
    write_ratings(rater, [answer], file)
    with pytest.raises(UserError, match=message):
        load_ratings()


class FakeBiasedRater:
    """Is biased towards "no", and more strongly towards the first option."""

    def identity(self):
        return {"model": "doubter"}

    def choose(self, requests, task):
        self.prompts = [request.prompt for request in requests]
        return [
            [
                2 * (choice[-1] == "A") + (f"{choice[-1]}. no\n" in request.prompt)
                for choice in request.choices
            ]
            for request in requests
        ]


def test_model_ratings_are_aggregated_separately_from_human_ratings(
    sample, write_ratings, load_ratings, make_catalog
):
    write_ratings("Ann", ["yes", "yes", "no"])
    write_ratings("Bo", ["yes", "yes", "no"])
    model = FakeBiasedRater()
    ratings = load_ratings(
        rate_with_model(sample, model, make_catalog().load("review_prompt"), "college")
    )
    assert any("- stoma (marked as the key)\n" in prompt for prompt in model.prompts)
    shares = count_shares(ratings, "college").query("criterion == 'is_diagram' and answer == 'no'")
    assert shares[["labelled_by", "raters", "n", "of"]].to_numpy().tolist() == [
        ["people", "Ann, Bo", 2, 6],
        ["model-labelled", "doubter", 3, 3],
    ]
    agreement = measure_agreement(ratings).query("criterion == 'is_diagram'")
    assert list(agreement["raw_agreement"]) == pytest.approx([100, 100 / 3])


def test_free_form_question_is_rated_on_its_answer_but_not_on_distractors(tables, make_catalog):
    questions = tables["questions"].assign(answer_type="number", answer_text="12", answer=-1)
    sample = draw_test_sample(tables | {"questions": questions}, diagrams=0, captions=0)
    model = FakeBiasedRater()
    ratings = rate_with_model(sample, model, make_catalog().load("review_prompt"), "college")
    assert all("- 12 (marked as the key)\n" in prompt for prompt in model.prompts)
    assert "key_correct" in ratings["criterion"].array
    assert "useful_distractors" not in ratings["criterion"].array


def test_csv_cells_are_escaped_against_formula_injection(tmp_path):
    cells = ["=1+1", " @x", "a;=1+1;", "two\n-3", "https://example.invalid/a;=b", "a-b=c", None]
    write_csv(tmp_path / "a.csv", ["text"], [[cell] for cell in cells])
    with (tmp_path / "a.csv").open(newline="") as file:
        written = [row[0] for row in csv.reader(file)][1:]
    assert written == [
        *("'=1+1", "' @x", "a;'=1+1;", "two\n'-3"),
        *("https://example.invalid/a;%3Db", "a-b=c", ""),
    ]
