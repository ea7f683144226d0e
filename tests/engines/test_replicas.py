from threading import Barrier

import pytest
from engines.chat_server import ChatServer, respond_with_seed

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.protocols.models import ChatRequest, ChoiceRequest

SAMPLING = Sampling(max_tokens=20, temperature=0.7)
REQUESTS = [ChatRequest(str(number), SAMPLING) for number in range(40)]


@pytest.fixture
def replica():
    with ChatServer() as chat_server:
        yield chat_server


def synchronize_first_requests(*servers):
    """Make each server withhold its first response until all have received a request."""
    barrier = Barrier(len(servers), timeout=10)
    for server in servers:

        def respond_to_request(body, server=server, previous_respond=server.respond):
            if body is server.bodies[0]:
                barrier.wait()
            return previous_respond(body)

        server.respond = respond_to_request


def get_received_images(server):
    return {body["messages"][0]["content"][0]["image_url"]["url"] for body in server.bodies}


@pytest.mark.parametrize("method", ["generate", "choose"])
def test_requests_are_distributed_across_replicas_by_image(
    server, replica, make_served_chat, store_image, method
):
    synchronize_first_requests(server, replica)
    images = [store_image((shade, 0, 0)) for shade in range(6)]
    kind, setting = (ChatRequest, SAMPLING) if method == "generate" else (ChoiceRequest, ("a", "b"))
    requests = [kind(prompt, setting, image) for prompt in "abcde" for image in images]
    getattr(make_served_chat(replicas=[replica.url], concurrency=1), method)(requests, "")
    assert len(server.bodies) + len(replica.bodies) == 30
    assert get_received_images(server) and get_received_images(replica)
    assert not get_received_images(server) & get_received_images(replica)


def test_adding_a_replica_changes_no_journal_key(server, replica, make_served_chat):
    responses = make_served_chat().generate(REQUESTS, "")
    assert make_served_chat(replicas=[replica.url]).generate(REQUESTS, "") == responses
    assert (len(server.bodies), len(replica.bodies)) == (40, 0)


@pytest.mark.parametrize("failure", [None, (500, {}), (429, {}, {"Retry-After": "7200"})])
def test_requests_fail_over_to_remaining_replicas(
    server, replica, make_served_chat, tmp_path, caplog, failure
):
    expected = make_served_chat(data_root=tmp_path / "alone").generate(REQUESTS, "")
    server.bodies.clear()
    server.respond = lambda body: failure
    synchronize_first_requests(server, replica)
    assert (
        make_served_chat(replicas=[replica.url], concurrency=2).generate(REQUESTS, "") == expected
    )
    assert len(replica.bodies) == 40
    assert caplog.text.count(f"{server.url} is down") == 1


def test_unreachable_server_is_skipped(server, make_served_chat, caplog):
    with ChatServer() as stopped_server:
        model = make_served_chat(base_url=stopped_server.url, replicas=[server.url])
    model.check_available()
    assert len(model.generate(REQUESTS, "")) == len(server.bodies)
    assert f"Cannot reach {stopped_server.url}" in caplog.text


def test_failure_of_all_servers_stops_the_run_and_keeps_completed_results(
    server, replica, make_served_chat
):
    def respond_to_request(body):
        return (500, {}) if body["messages"][0]["content"] == "9" else respond_with_seed(body)

    server.respond = replica.respond = respond_to_request
    with pytest.raises(UserError, match="failed 3 times in a row"):
        make_served_chat(replicas=[replica.url]).generate(REQUESTS, "")
    server.respond, server.bodies = respond_with_seed, []
    make_served_chat().generate(REQUESTS, "")
    assert [body["messages"][0]["content"] for body in server.bodies] == ["9"]
