"""A server that responds with HTTP 200, but with no content or never completely."""

import sqlite3
import time
from contextlib import closing, suppress

import pytest
from engines.chat_server import Handler, make_choice, make_response

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.protocols.models import ChatRequest, ChoiceRequest
from scigram.storage.journal import JOURNAL_FILE

PROMPTS = [f"prompt {number:02}" for number in range(12)]
ANSWER, EMPTY = make_response(make_choice("A")), make_response(make_choice(""))


def generate_texts(model):
    requests = [ChatRequest(prompt, Sampling(max_tokens=20)) for prompt in PROMPTS]
    return [response.text for response in model.generate(requests, "")]


def choose_letters(model):
    requests = [ChoiceRequest(prompt, ("Answer: A", "Answer: B")) for prompt in PROMPTS]
    return ["A" if row == [1, 0] else "" for row in model.choose(requests, "")]


with_each_operation = pytest.mark.parametrize("request_all", [generate_texts, choose_letters])


@with_each_operation
def test_outage_stops_the_run_and_is_not_journalled(server, make_served_chat, request_all):
    server.respond = lambda _: EMPTY
    server.queue_responses(ANSWER)
    for _ in range(2):  # the second run has no earlier success to use as a probe
        with pytest.raises(UserError, match=r"3 times in a row \(empty responses\)"):
            request_all(make_served_chat(concurrency=1))
    server.respond, server.bodies = lambda _: ANSWER, []
    assert request_all(make_served_chat()) == ["A"] * 12
    assert len(server.bodies) == 11


@pytest.mark.parametrize("empty_count", [1, 2, 3])
def test_short_outage_loses_no_response(server, make_served_chat, empty_count):
    server.respond = lambda _: ANSWER
    server.queue_responses(ANSWER, *[EMPTY] * empty_count)
    assert generate_texts(make_served_chat(concurrency=1)) == ["A"] * 12


@with_each_operation
def test_empty_response_of_a_healthy_server_is_journalled(server, make_served_chat, request_all):
    server.respond = lambda body: EMPTY if "prompt 0" in str(body["messages"]) else ANSWER
    expected = [""] * 10 + ["A"] * 2
    assert request_all(make_served_chat()) == expected
    server.bodies = []
    assert request_all(make_served_chat()) == expected and not server.bodies


@pytest.mark.parametrize(
    ("request_all", "old_result"),
    [
        (generate_texts, b'{"text":"","finished":true,"tokens":0,"prompt_tokens":0}'),
        (choose_letters, b'{"chances":[0.5,0.5],"prompt_tokens":0}'),
    ],
)
def test_outage_journalled_by_version_0_3_is_repeated(
    server, make_served_chat, tmp_path, request_all, old_result
):
    server.respond = lambda _: ANSWER
    request_all(make_served_chat())
    with closing(sqlite3.connect(tmp_path / JOURNAL_FILE)) as journal, journal:
        journal.execute("UPDATE results SET result = ? WHERE rowid > 9", (old_result,))
    server.bodies = []
    assert request_all(make_served_chat()) == ["A"] * 12
    assert len(server.bodies) == 3


@pytest.mark.parametrize("headers", [{}, {"Content-Length": "100000"}])
def test_timeout_applies_to_the_whole_response(make_served_chat, monkeypatch, headers):
    send = Handler.send_payload

    def send_endless_body(handler, *_):
        with suppress(OSError):
            send(handler, 200, b"", headers)
            while True:
                handler.wfile.write(b"\n")
                time.sleep(0.02)

    monkeypatch.setattr(Handler, "send_payload", send_endless_body)
    with pytest.raises(UserError, match="Timeout"):
        generate_texts(make_served_chat(concurrency=1, retries={"timeout": 0.2, "attempts": 1}))
