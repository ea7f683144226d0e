"""Validates requests and command lines with vLLM's own classes. No GPU is needed."""

from pathlib import Path

import pytest
import yaml

from scigram.core.options import Sampling
from scigram.protocols.models import ChatRequest, ChoiceRequest
from scigram.services.serving import letters
from scigram.services.serving.completion import Completion
from scigram.services.serving.vllm_server import ENVIRONMENT
from scigram.services.vllm_chat import CAPACITY_ARGUMENTS, RESERVED_ARGUMENTS, VllmChat

pytest.importorskip("vllm", reason="vLLM is not installed; it is the `vllm` extra")

KEY = "f" * 64
SAMPLING = Sampling(max_tokens=20, temperature=0.7, top_p=0.9)
SHIPPED_ARGUMENTS = [
    entry["arguments"]
    for path in sorted(Path(__file__).parents[2].glob("conf/*/catalog*.yml"))
    for entry in (yaml.safe_load(path.read_text()) or {}).values()
    if entry.get("service", "").endswith("VllmChat")
]


@pytest.fixture(scope="module", autouse=True)
def cpu_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ENVIRONMENT | {"VLLM_TARGET_DEVICE": "cpu"}).items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def protocol():
    from vllm.entrypoints.openai.chat_completion import protocol

    return protocol


@pytest.fixture(scope="module")
def parser():
    from vllm.entrypoints.common.cli_args import make_arg_parser
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    return make_arg_parser(FlexibleArgumentParser())


@pytest.fixture
def model(tmp_path, model_directory):
    return VllmChat(data_root=tmp_path, model=model_directory)


@pytest.fixture
def parse_body(protocol):
    def parse_sampling_params(body):
        request = protocol.ChatCompletionRequest.model_validate(body)
        assert not request.model_extra  # vLLM would ignore these
        return request.to_sampling_params(body["max_tokens"], {})

    return parse_sampling_params


def test_vllm_parses_sampling_request_with_image(model, parse_body, store_image):
    sampling = parse_body(
        model.build_chat_body(KEY, ChatRequest("Describe", SAMPLING, store_image()), 3)
    )
    assert (sampling.n, sampling.temperature, sampling.top_p) == (3, 0.7, 0.9)
    assert sampling.seed == 2**31 - 1


@pytest.mark.parametrize(
    ("constraint", "field"),
    [({"regex": "[a-z]+"}, "regex"), ({"schema": {"type": "array"}}, "json")],
)
def test_vllm_accepts_regex_and_schema_constraints(model, parse_body, constraint, field):
    from vllm.v1.structured_output.backend_guidance import validate_guidance_grammar

    sampling = parse_body(
        model.build_chat_body(KEY, ChatRequest("Write", SAMPLING, **constraint), 1)
    )
    validate_guidance_grammar(sampling)
    assert getattr(sampling.structured_outputs, field)


def test_vllm_parses_choice_request(model, parse_body):
    sampling = parse_body(
        model.build_choice_body(KEY, ChoiceRequest("Which?", ("Answer: A", "Answer: B")))
    )
    assert (sampling.logprobs, sampling.max_tokens) == (20, 1)


def test_vllm_response_parses_to_probabilities(protocol):
    top = [{"token": " B", "logprob": -0.1}, {"token": " A", "logprob": -9999.0}]
    choice = {"index": 0, "message": {"role": "assistant", "content": " B"}}
    choice |= {
        "finish_reason": "length",
        "logprobs": {"content": [{**top[0], "top_logprobs": top}]},
    }
    answer = protocol.ChatCompletionResponse(model="m", choices=[choice], usage={})
    completion = Completion.model_validate_json(answer.model_dump_json())
    assert letters.read_prefilled_probabilities(completion.choices[0], "AB") == [0, 1]


@pytest.mark.parametrize(
    "arguments",
    [{"default_chat_template_kwargs": {"enable_thinking": False}}, *SHIPPED_ARGUMENTS],
)
def test_vllm_parses_the_command_line(model, parser, arguments):
    from vllm.entrypoints.common.cli_args import validate_parsed_serve_args

    parsed = parser.parse_args(
        model.model_copy(update={"arguments": arguments}).build_command()[2:]
    )
    validate_parsed_serve_args(parsed)
    assert {name: getattr(parsed, name) for name in arguments} == arguments
    assert (parsed.model_tag, parsed.generation_config) == (model.model, "vllm")
    assert parsed.structured_outputs_config.backend == "guidance"


def test_argument_and_environment_variable_names_exist_in_vllm(parser):
    from vllm.envs import environment_variables

    assert vars(parser.parse_args([])).keys() >= CAPACITY_ARGUMENTS | RESERVED_ARGUMENTS
    assert {name for name in ENVIRONMENT if "VLLM" in name} <= environment_variables.keys()
