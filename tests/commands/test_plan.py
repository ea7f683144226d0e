import pandas as pd
import pytest
from kedro.pipeline import Node

from scigram.datasets import ServiceDataset
from scigram.options import Sampling
from scigram.ports import ChatRequest
from scigram.services.base import Service
from scigram.steps import step


def left(plan):
    requests = plan.needs.groupby("task")["requests"].sum().round()
    return requests[requests > 0].to_dict()


def test_a_trial_pays_little_saves_no_table_and_foretells_the_run(shop):
    shop.count = 600
    plan = shop.plan()
    tried = shop.paid()
    assert tried["describe"] == 24 and tried["check"] <= 36
    assert not (shop.root / "03_primary").exists() and not list(shop.root.glob(".trial*"))
    assert left(shop.plan()) == left(plan) and shop.paid() == {}

    shop.run()
    paid, needs = shop.paid(), plan.needs.set_index("task")
    assert left(plan)["Describing"] == paid["describe"] == 600 - 24
    assert left(plan)["Checking"] == pytest.approx(paid["check"], rel=0.25)
    assert needs.loc[["Describing", "Checking"], "exact"].tolist() == [True, False]
    assert needs.loc["Describing", "prompt_tokens"] == pytest.approx(10 * paid["describe"])
    assert (needs[["seconds", "disk"]] > 0).all(axis=None)
    assert shop.plan().steps == 0


def test_after_a_changed_prompt_only_its_work_and_what_follows_is_left(shop):
    shop.count = 200
    shop.plan()
    shop.run()
    shop.paid()
    tables = sorted(shop.root.rglob("*.parquet"))
    shop.prompts["second"] = "verify {{ n }}"
    assert set(left(shop.plan())) == {"Checking"} and set(shop.paid()) == {"verify"}
    shop.prompts = {"first": "explain {{ n }}", "second": "check {{ n }}"}
    assert set(left(shop.plan())) == {"Describing", "Checking"}
    shop.prompts["first"] = "describe {{ n }}"
    assert shop.plan().steps == 0 and sorted(shop.root.rglob("*.parquet")) == tables
    shop.cap = 150
    assert shop.plan().steps == 3 and left(shop.plan()) == {}


def test_a_cap_holds_for_a_table_that_is_known_only_by_a_sample(shop):
    def survey(diagrams, model):
        asked = [ChatRequest(f"survey {s}", Sampling(max_tokens=200)) for s in diagrams["sha256"]]
        return diagrams.assign(seen=[reply.text for reply in model.generate(asked, "Surveying")])

    hint = shop.nodes[1]
    shop.nodes[1:2] = [
        Node(survey, ["diagrams", "model"], "surveyed", name="survey"),
        Node(hint.func, ["surveyed", hint.inputs[1]], "hints", name="hint"),
    ]
    shop.count, shop.cap = 600, 100
    needs = left(shop.plan())
    assert (needs["Surveying"], needs["Describing"]) == (600 - 24, 100 - 24)


def test_captions_on_sampled_facts_are_still_to_be_paid_for(shop):
    def ask(prompts, model, task):
        asked = [ChatRequest(prompt, Sampling(max_tokens=200)) for prompt in prompts]
        return pd.DataFrame({"text": [reply.text for reply in model.generate(asked, task)]})

    def write_facts(topics, model):
        return ask([f"fact {n}" for n in topics["n"]], model, "Facts")

    def pick_hints(diagrams, facts):
        return diagrams.assign(facts=[sorted(facts["text"])[:3]] * len(diagrams))

    def write_captions(hints, model):
        return ask([f"caption {row}" for row in hints.itertuples()], model, "Captions")

    shop.nodes[1:] = [
        Node(lambda: pd.DataFrame({"n": range(200)}), None, "topics", name="read"),
        step(write_facts, ["topics", "model"], "facts"),
        step(pick_hints, ["diagrams", "facts"], "hints"),
        step(write_captions, ["hints", "model"], "captions"),
    ]
    planned = left(shop.plan())
    shop.paid()
    shop.run()
    assert planned["Captions"] == shop.paid()["caption"] == 4


def test_with_no_trial_nothing_is_paid_and_the_rest_is_said_to_be_unknown(shop):
    plan = shop.plan(size=0)
    assert left(plan) == {"Describing": 4} and shop.paid() == {}
    assert set(plan.unknown) == {"describe", "check"}


def test_a_node_that_fails_on_a_sample_is_named_and_on_whole_tables_stops_the_plan(shop):
    def fussy(checked):
        raise ValueError("too few rows")

    shop.nodes.append(Node(fussy, "checked", "never", name="fussy"))
    with pytest.raises(ValueError, match="too few rows"):
        shop.plan()
    shop.count = 100
    assert "too few rows" in shop.plan().unknown["fussy"]


class Coach(Service):
    def is_trained(self, *job):
        return False

    def train(self, student, after, stage, records, settings):
        (self.data_root / stage).mkdir()
        (self.data_root / stage / "weights").write_bytes(bytes(5000))
        assert len(records) == 6 and settings["epochs"] == 1
        return stage, []

    def cost(self, folder):
        return {"seconds": 6, "tokens": 60, "preparing_seconds": 1}


def test_training_is_scaled_from_a_few_steps_that_leave_no_model(shop):
    def train(described, trainer):
        records = described[["text"]].to_dict("records")
        folder, _ = trainer.train(
            {"model": "publisher/model"}, None, "align", records, {"epochs": 2, "batch_size": 2}
        )
        return pd.DataFrame({"folder": [folder]})

    shop.entries["trainer"] = ServiceDataset(f"{__name__}.Coach", data_root=shop.root)
    shop.nodes.append(Node(train, ["described", "trainer"], "tuned", name="train"))
    shop.count = 300
    need = shop.plan().needs.set_index("task").loc["Training align"]
    assert (need["requests"], need["prompt_tokens"], need["disk"]) == (600, 6000, 5000)
    assert need["seconds"] >= 594 + 49 and not list(shop.root.rglob("weights"))
