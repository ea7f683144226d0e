import base64
import io
import time
from threading import Barrier

import pytest
from engines.chat_server import ChatServer, make_choice, make_response, respond_with_seed
from PIL import Image

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.datasets.services import ServiceDataset
from scigram.protocols.models import ChatRequest, ChatResponse

SAMPLING = Sampling(max_tokens=20, temperature=0.7, top_p=0.9)
KEY = "sk-0123456789abcdef"
BUSY = (503, {"error": "busy"})
TRUNCATED_BODY = b'{"choices": [{"finish_reason": "stop", "message": {"content": "A le'


def make_request(prompt="Hello", sampling=SAMPLING, **fields):
    return ChatRequest(prompt, sampling, **fields)


def decode_sent_image(body, index=0):
    url = body["messages"][0]["content"][index]["image_url"]["url"]
    return Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))


def make_field_rejector(field, status=400, message="Unknown parameter: '{}'"):
    return lambda body: (
        (status, {"error": message.format(field)}) if field in body else respond_with_seed(body)
    )


def test_responses_keep_request_order_and_are_journalled(server, make_served_chat):
    server.respond = lambda body: make_response(make_choice(f" {body['messages'][0]['content']}\n"))
    requests = [make_request(str(number)) for number in range(30)]
    expected = [ChatResponse(str(number), True, 5) for number in range(30)]
    assert (
        make_served_chat().generate(requests, "")
        == make_served_chat().generate(requests, "")
        == expected
    )
    assert len(server.bodies) == 30


def test_requests_run_concurrently(server, make_served_chat):
    barrier = Barrier(4, timeout=10)
    server.respond = lambda body: (barrier.wait(), respond_with_seed(body))[1]
    assert (
        len(make_served_chat(concurrency=4).generate([make_request(str(n)) for n in range(8)], ""))
        == 8
    )
    assert len(server.bodies) == 8


def test_seed_depends_on_request_and_not_on_batch(make_served_chat, tmp_path):
    both = make_served_chat().generate([make_request("a"), make_request("b")], "")
    assert both[0] != both[1]
    assert (
        make_served_chat(data_root=tmp_path / "other").generate([make_request("b")], "") == both[1:]
    )


def test_requests_for_one_image_are_adjacent(server, make_served_chat, store_image):
    images = [store_image("red"), store_image("blue")]
    make_served_chat(concurrency=1).generate(
        [make_request(p, image=i) for p in "ab" for i in images], ""
    )
    colours = [decode_sent_image(body).getpixel((0, 0)) for body in server.bodies]
    assert colours[0] == colours[1] != colours[2] == colours[3]


def test_images_precede_text_in_request_order(server, make_served_chat, store_image):
    red, blue = store_image("red"), store_image("blue")
    make_served_chat().generate(
        [make_request("a", image=(blue, red)), make_request("b", image=red), make_request("c")], ""
    )
    (body,) = [body for body in server.bodies if len(body["messages"][0]["content"]) == 3]
    assert [decode_sent_image(body, n).getpixel((0, 0)) for n in (0, 1)] == [
        (0, 0, 255),
        (255, 0, 0),
    ]
    assert body["messages"][0]["content"][2]["text"] == "a"


def test_images_are_flattened_and_scaled_down(server, make_served_chat, store_image):
    images = [store_image((0, 0, 0, 0), mode="RGBA"), store_image("white", (400, 100), kind="TIFF")]
    make_served_chat(longest_edge=200).generate([make_request(image=image) for image in images], "")
    seen = {(image.size, image.getpixel((0, 0))) for image in map(decode_sent_image, server.bodies)}
    assert seen == {((40, 30), (255, 255, 255)), ((200, 50), (255, 255, 255))}


def test_samples_share_one_request(server, make_served_chat):
    responses = make_served_chat().generate(
        [make_request(sample=sample) for sample in range(3)], ""
    )
    assert len({result.text for result in responses}) == 3
    assert [body["n"] for body in server.bodies] == [3]
    assert sum(result.prompt_tokens for result in responses) == 7


@pytest.mark.parametrize(
    "respond_to_request",
    [lambda body: respond_with_seed(body | {"n": 1}), make_field_rejector("n")],
)
def test_all_samples_are_generated_without_n_support(server, make_served_chat, respond_to_request):
    server.respond = respond_to_request
    responses = make_served_chat().generate(
        [make_request(sample=sample) for sample in range(3)], ""
    )
    assert len({result.text for result in responses}) == 3


def test_identical_samples_log_a_warning(server, make_served_chat, caplog):
    make_served_chat().generate([make_request("a", sample=sample) for sample in range(3)], "")
    assert "same response" not in caplog.text
    server.respond = lambda body: make_response(make_choice("Always this."))
    make_served_chat().generate([make_request("b", sample=sample) for sample in range(3)], "")
    assert "same response for every sample" in caplog.text


def test_greedy_samples_are_requested_once(server, make_served_chat):
    first, second = make_served_chat().generate(
        [make_request("a", Sampling(max_tokens=9), sample=s) for s in (0, 1)], ""
    )
    assert first == second
    assert first.prompt_tokens + second.prompt_tokens == 7
    assert [body.get("n") for body in server.bodies] == [None]


def test_regex_and_schema_constraints_are_sent(server, make_served_chat):
    make_served_chat(concurrency=1).generate(
        [make_request("a", regex="x+"), make_request("b", schema={"type": "object"})], ""
    )
    assert server.bodies[0]["structured_outputs"] == {"regex": " ?(?:x+)"}
    assert server.bodies[1]["response_format"]["json_schema"]["schema"] == {"type": "object"}


@pytest.mark.parametrize("message", ["Unexpected fields: {{'{}'}}", "Bad request"])
def test_unsupported_regex_field_is_dropped_from_later_requests(
    server, make_served_chat, caplog, message
):
    server.respond = make_field_rejector("structured_outputs", 422, message)
    make_served_chat(concurrency=1).generate(
        [make_request(prompt, regex="x+") for prompt in "abc"], ""
    )
    assert ["structured_outputs" in body for body in server.bodies] == [True, False, False, False]
    assert all("seed" in body for body in server.bodies)
    assert caplog.text.count("does not accept `structured_outputs`") == 1


def test_invalid_regex_does_not_disable_other_regexes(server, make_served_chat):
    bad = make_field_rejector("structured_outputs")
    server.respond = lambda body: bad(body) if "(?=" in str(body) else respond_with_seed(body)
    requests = [
        make_request("a", regex="x"),
        make_request("b", regex="(?=x)"),
        make_request("c", regex="y"),
    ]
    make_served_chat(concurrency=1).generate(requests, "")
    assert ["structured_outputs" in body for body in server.bodies] == [True, True, False, True]


def test_max_tokens_is_renamed_when_server_requires_it(server, make_served_chat):
    message = "'{}' is not supported with this model. Use 'max_completion_tokens' instead."
    server.respond = make_field_rejector("max_tokens", message=message)
    make_served_chat().generate([make_request()], "")
    assert server.bodies[-1]["max_completion_tokens"] == 20


def test_extra_body_adds_and_removes_fields(server, make_served_chat):
    make_served_chat(extra_body={"top_k": 5, "temperature": None}).generate([make_request()], "")
    assert server.bodies[0]["top_k"] == 5
    assert "temperature" not in server.bodies[0]


@pytest.mark.parametrize(
    ("response", "text", "finished"),
    [
        (make_response(make_choice("A leaf", "length")), "A leaf", False),
        (make_response(make_choice(None, "content_filter")), "", False),
        ((400, {"error": {"code": "content_policy_violation"}}), "", False),
        (make_response(make_choice("<think>Hm.</think>\nA leaf.")), "A leaf.", True),
        (make_response(make_choice("<think>Hm", "length")), "", False),
    ],
)
def test_truncated_and_filtered_responses_are_unfinished(
    server, make_served_chat, response, text, finished
):
    server.queue_responses(response)
    (result,) = make_served_chat().generate([make_request()], "")
    assert (result.text, result.finished) == (text, finished)


@pytest.mark.parametrize(
    "token", ["<image>", "<|im_end|>", "<end_of_utterance>", "</s>", "[INST]", "<｜User｜>"]
)
def test_control_tokens_are_escaped(server, make_served_chat, token):
    server.respond = lambda body: make_response(make_choice(body["messages"][0]["content"]))
    (result,) = make_served_chat().generate([make_request(f"1 < 2 in <b>, {token}")], "")
    sent = server.bodies[0]["messages"][0]["content"]
    assert token not in sent
    assert sent.startswith("1 < 2 in <b>, ")
    assert result.text == f"1 < 2 in <b>, {token}"


@pytest.mark.parametrize(
    "failure",
    [
        BUSY,
        (429, {"error": "slow down"}),
        (500, {"error": "CUDA error"}),
        None,
        (200, "<html>"),
        make_response(),
        make_response(make_choice("A le", "abort")),
        (200, TRUNCATED_BODY),
        (200, TRUNCATED_BODY, {"Content-Length": "900"}),
    ],
)
def test_transient_failure_is_retried(server, make_served_chat, failure):
    server.queue_responses(failure, failure)
    assert make_served_chat().generate([make_request()], "")[0].text.startswith("seed")


def test_timed_out_request_is_retried(server, make_served_chat):
    server.respond = lambda body: (
        respond_with_seed(body) if len(server.bodies) > 1 else time.sleep(3)
    )
    assert (
        make_served_chat(retries={"timeout": 0.3, "backoff": 0})
        .generate([make_request()], "")[0]
        .finished
    )


def test_retry_after_delays_the_retry(server, make_served_chat):
    server.queue_responses((429, {}, {"Retry-After": "0.4"}))
    start_time = time.monotonic()
    make_served_chat().generate([make_request()], "")
    assert time.monotonic() - start_time >= 0.4


def test_retry_after_above_max_wait_stops_the_run(server, make_served_chat):
    server.queue_responses((429, {}, {"Retry-After": "7200"}))
    with pytest.raises(UserError, match="pause of 120 minutes"):
        make_served_chat().generate([make_request()], "")


@pytest.mark.parametrize(
    ("failure", "cause"),
    [((429, {}), "HTTP 429"), ((500, {}), "HTTP 500"), (None, "ConnectionError")],
)
def test_server_failure_stops_the_run_and_keeps_completed_results(
    server, make_served_chat, failure, cause
):
    def respond_to_request(body):
        return (
            failure
            if body["messages"][0]["content"] == "a"
            else time.sleep(0.3) or respond_with_seed(body)
        )

    server.respond = respond_to_request
    with pytest.raises(UserError, match=rf"failed 3 times in a row \({cause}"):
        make_served_chat().generate([make_request("a"), make_request("b")], "")
    server.respond, server.bodies = respond_with_seed, []
    assert all(
        result.finished
        for result in make_served_chat().generate([make_request("a"), make_request("b")], "")
    )
    assert [body["messages"][0]["content"] for body in server.bodies] == ["a"]


def test_rejection_quotes_server_error_and_disables_no_field(server, make_served_chat):
    model = make_served_chat()
    server.respond = lambda body: (400, {"error": "The prompt is too long."})
    with pytest.raises(UserError, match="The prompt is too long"):
        model.generate([make_request(regex="x")], "")
    server.respond = respond_with_seed
    model.generate([make_request(regex="x")], "")
    assert "structured_outputs" in server.bodies[-1]


def test_api_key_is_not_sent_without_api_key_variable(server, make_served_chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    make_served_chat().generate([make_request()], "")
    assert server.keys == [None]


@pytest.mark.parametrize("status", [400, 401, 403, 404, 500])
def test_api_key_is_never_logged_or_stored(server, monkeypatch, tmp_path, caplog, status):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    server.key = KEY
    dataset = ServiceDataset(
        "scigram.services.served_chat.ServedChat",
        **{"data_root": tmp_path, "model": "m", "base_url": server.url},
        **{"api_key_variable": "MY_KEY", "retries": {"backoff": 0}},
    )
    model = dataset.load()
    assert model.generate([make_request("a")], "")[0].finished
    server.respond = lambda body: (status, {"error": f"You sent {KEY}"})
    with pytest.raises(UserError) as error:
        model.generate([make_request("b")], "")
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    shown = [error.value, caplog.text, dataset, dataset.preview(), vars(model), model.identity()]
    assert KEY not in repr([shown, files])


@pytest.mark.parametrize(
    "setting",
    [
        {"api_key_variable": KEY},
        {"base_url": f"http://me:{KEY}@127.0.0.1/v1"},
        {"base_url": f"http://127.0.0.1/v1?key={KEY}"},
        {"replicas": [f"http://me:{KEY}@127.0.0.1/v1"]},
    ],
)
def test_api_key_in_catalog_is_rejected_without_being_quoted(make_served_chat, setting):
    with pytest.raises(UserError, match="environment variable") as error:
        make_served_chat(**setting)
    assert KEY not in str(error.value)


def test_check_detects_missing_key_invalid_key_and_unreachable_server(
    server, make_served_chat, monkeypatch
):
    server.key = KEY
    with pytest.raises(UserError, match="MY_KEY is unset"):
        make_served_chat(api_key_variable="MY_KEY").check_available()
    monkeypatch.setenv("MY_KEY", "wrong")
    with pytest.raises(UserError, match="refuses the key"):
        make_served_chat(api_key_variable="MY_KEY").check_available()
    with ChatServer() as stopped_server:
        make_served_chat(base_url=stopped_server.url).check_available()
    with pytest.raises(UserError, match="Cannot reach"):
        make_served_chat(base_url=stopped_server.url).check_available()


def test_journalled_responses_need_no_server_or_api_key(make_served_chat):
    with ChatServer() as stopped_server:
        responses = make_served_chat(base_url=stopped_server.url).generate([make_request()], "")
    assert (
        make_served_chat(base_url=stopped_server.url, api_key_variable="MY_KEY").generate(
            [make_request()], ""
        )
        == responses
    )


def test_revision_makes_identity_independent_of_base_url(make_served_chat):
    with ChatServer() as moved:
        assert make_served_chat().identity() != make_served_chat(base_url=moved.url).identity()
        assert (
            make_served_chat(revision="1").identity()
            == make_served_chat(revision="1", base_url=moved.url).identity()
        )
