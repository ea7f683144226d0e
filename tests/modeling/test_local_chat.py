"""The in-process engine, compared with plain transformers."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import torch

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.modeling.engine import Engine
from scigram.modeling.sampling import SequenceState
from scigram.protocols.models import ChatRequest, ChoiceRequest, normalize_images
from scigram.services.local_chat import LocalChat
from scigram.services.student import Student
from scigram.storage.images import open_image

PROMPTS = ["Name a rock.", "Name a rock that floats on water.", "Why?", "Name a river."]
VISION_ARCHITECTURES = ["smolvlm", "onevision", "qwen2_vl", "qwen2_5_vl", "qwen3_vl"]


@pytest.fixture
def chat_factory(tmp_path, tiny_model):
    def create_chat(name="llama", root=tmp_path, **settings):
        return LocalChat(data_root=root, model=str(tiny_model(name)), dtype="float32", **settings)

    return create_chat


def build_reference_inputs(service, prompt, image, response_prefix=""):
    processor = service.engine.format.processor
    content = [{"type": "image"}] * len(normalize_images(image)) + [
        {"type": "text", "text": prompt}
    ]
    turns = [{"role": "user", "content": content}]
    text = processor.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    decoded_images = [open_image(service.data_root, each) for each in normalize_images(image)]
    images = {"images": decoded_images} if image else {}  # not nested: each is tiled as if alone
    return processor(text=[text + response_prefix], **images, return_tensors="pt")


@pytest.mark.parametrize("name", ["llama", *VISION_ARCHITECTURES])
def test_greedy_responses_match_transformers_generate(chat_factory, noise_images, name):
    service = chat_factory(name, batch_size=3)
    images = [None] if name == "llama" else [None, *noise_images, tuple(noise_images)]
    requests = [
        ChatRequest(prompt, Sampling(max_tokens=4 + 3 * index), image)
        for index, prompt in enumerate(PROMPTS)
        for image in images
    ]
    responses, (reference, _) = service.generate(requests, "test"), service.load()
    for request, response in zip(requests, responses, strict=True):
        inputs = build_reference_inputs(service, request.prompt, request.image)
        ids = reference.generate(**inputs, max_new_tokens=request.sampling.max_tokens)
        new = ids[0, inputs["input_ids"].shape[1] :]
        expected = service.engine.format.tokenizer.decode(new, skip_special_tokens=True)
        assert response.text == expected.strip()
    assert len({response.text for response in responses}) > len(PROMPTS) / 2


@pytest.mark.parametrize("name", VISION_ARCHITECTURES)
def test_choice_probabilities_match_the_models_logits(chat_factory, noise_images, name):
    service = chat_factory(name)
    reference, _ = service.load()
    requests = [
        ChoiceRequest(prompt, ("Answer: A", "Answer: B", "Answer: C"), image)
        for prompt in PROMPTS
        for image in [None, *noise_images, tuple(noise_images)]
    ]
    for request, probabilities in zip(requests, service.choose(requests, "test"), strict=True):
        inputs = build_reference_inputs(service, request.prompt, request.image, " Answer: ")
        letters = service.engine.format.tokenizer.convert_tokens_to_ids(["A", "B", "C"])
        with torch.inference_mode():
            expected = reference(**inputs).logits[0, -1, letters].softmax(-1)
        assert probabilities == pytest.approx(expected.tolist(), abs=1e-4)


def test_responses_are_the_same_without_onednn(chat_factory, tmp_path, monkeypatch):
    requests = [ChatRequest(prompt, Sampling(max_tokens=12)) for prompt in PROMPTS]
    expected = chat_factory().generate(requests, "test")
    monkeypatch.setattr("scigram.modeling.onednn.is_preferred", lambda _: False)
    assert chat_factory(root=tmp_path / "other").generate(requests, "test") == expected


def test_sampled_response_is_independent_of_its_batch(chat_factory, tmp_path):
    sampling = Sampling(max_tokens=12, temperature=1, top_p=0.9)
    requests = [ChatRequest(p, sampling, sample=sample) for p in PROMPTS for sample in range(3)]
    batched = chat_factory().generate(requests, "test")
    small_cache = chat_factory(root=tmp_path / "other", batch_size=5, cache_gb=1e-4)
    assert small_cache.generate(requests[::-2], "test") == batched[::-2]
    assert len({response.text for response in batched}) == len(requests)


@pytest.mark.parametrize("name", ["smolvlm", "qwen2_vl"])
def test_preempted_sequences_resume_with_the_same_output(
    chat_factory, name, noise_images, tmp_path, monkeypatch
):
    long = Sampling(max_tokens=60, temperature=1)
    requests = [ChatRequest(p, long, noise_images[0], "[a-z]{50}") for p in PROMPTS]
    expected = chat_factory(name).generate(requests, "test")
    states, sizes, prefill = [], [], Engine._prefill_pack

    def record_prefill(engine, new, packed, cache):
        states.extend(new)
        sizes.append(sum(buffer.nbytes for buffer in cache.buffers))
        return prefill(engine, new, packed, cache)

    monkeypatch.setattr(Engine, "_prefill_pack", record_prefill)
    monkeypatch.setattr("scigram.modeling.sampling.ALLOCATION_BLOCK_TOKENS", 8)
    max_bytes = (
        256 * 4 * (max(response.prompt_tokens for response in expected) + 8)
    )  # 256 bytes a token
    for file in tmp_path.glob("02_intermediate/journal*"):
        file.unlink()
    assert chat_factory(name, cache_gb=max_bytes / 2**30).generate(requests, "test") == expected
    assert len(states) > len(set(map(id, states))) == len(requests) and max(sizes) <= max_bytes


def test_responses_match_their_regex_or_schema(chat_factory):
    sampling, regex = Sampling(max_tokens=60, temperature=1), r"Which [a-z]{3,9}\?"
    part = {"enum": ["crust", "mantle"]}
    schema = {"type": "object", "properties": {"part": part}, "required": ["part"]}
    schema["additionalProperties"] = False
    service = chat_factory()
    for prompt in PROMPTS:
        active = [
            ChatRequest(prompt, sampling, None, regex),
            ChatRequest(prompt, sampling, schema=schema),
        ]
        question, answer = service.generate(active, "test")
        assert question.finished and re.fullmatch(regex, question.text)
        assert answer.finished and json.loads(answer.text)["part"] in part["enum"]


def test_response_truncated_at_max_tokens_is_unfinished(chat_factory):
    (response,) = chat_factory().generate(
        [ChatRequest("Go", Sampling(max_tokens=5), regex="a{50}")], "test"
    )
    assert (response.finished, response.tokens) == (False, 5)


def test_an_image_is_encoded_once_for_all_requests(chat_factory, noise_images):
    service, calls = chat_factory("smolvlm", batch_size=2), []
    service.engine.model.model.vision_model.register_forward_hook(lambda *_: calls.append(1))
    pairs = [(prompt, image) for prompt in PROMPTS for image in noise_images]
    service.generate([ChatRequest(p, Sampling(max_tokens=3), image) for p, image in pairs], "test")
    service.choose([ChoiceRequest(p, ("a", "b"), image) for p, image in pairs], "test")
    assert len(calls) == len(noise_images)


def test_control_tokens_in_a_prompt_are_escaped(chat_factory, noise_images):
    service = chat_factory("smolvlm")
    ids = service.engine.format.tokenize_turns("The tag <image> and <end_of_utterance>").ids
    assert service.engine.format.image_token_id not in ids
    assert ids.count(service.engine.format.tokenizer.eos_token_id) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_engine_does_not_keep_the_weights_file_mapped(tmp_path, tiny_model):
    directory = shutil.copytree(tiny_model("smolvlm"), tmp_path / "model")
    service = LocalChat(data_root=tmp_path, model=str(directory), dtype="float32", device="cpu")
    assert service.engine and str(directory) not in Path("/proc/self/maps").read_text()


def test_journalled_requests_load_no_model(chat_factory):
    requests = [ChatRequest(prompt, Sampling(max_tokens=5)) for prompt in PROMPTS]
    first, again = chat_factory().generate(requests, "test"), chat_factory(batch_size=1)
    assert again.generate(requests, "test") == first
    assert "engine" not in vars(again)


def test_student_loads_one_model_at_a_time(tmp_path, tiny_model):
    student = Student(data_root=tmp_path, model=str(tiny_model("smolvlm")))
    tuned = student.with_weights(tiny_model("onevision"))
    for number, (active, other) in enumerate([(tuned, student), (student, tuned), (tuned, None)]):
        active.choose([ChoiceRequest(PROMPTS[number], ("a", "b"))], "test")
        assert "engine" in vars(active) and not (other and "engine" in vars(other))
    student.release()
    assert "engine" not in vars(tuned)


def test_unsupported_requests_and_settings_raise_user_errors(chat_factory, noise_images, tmp_path):
    short = Sampling(max_tokens=1)
    with pytest.raises(UserError, match="cannot see images"):
        chat_factory().generate([ChatRequest("Look", short, noise_images[0])], "test")
    with pytest.raises(UserError, match="exceeds the 2,048"):
        chat_factory().generate([ChatRequest("long " * 500, short)], "test")
    with pytest.raises(UserError, match="Did you mean `do_image_splitting`"):
        chat_factory("smolvlm", image_options={"image_splitting": False}).load()
    with pytest.raises(UserError, match=r"no config\.json"):
        LocalChat(data_root=tmp_path, model=str(tmp_path)).identity()


@pytest.mark.parametrize("temperature", [0, 1])
def test_speculative_decoding_saves_steps_and_preserves_responses(
    chat_factory, tmp_path, monkeypatch, temperature
):
    sampling = Sampling(max_tokens=40, temperature=temperature)
    requests = [ChatRequest(p, sampling, regex="(magma (cools|flows) )+") for p in PROMPTS]

    def generate_and_count_steps(root):
        service, steps = chat_factory(root=tmp_path / root), []
        service.engine.model.register_forward_hook(lambda *_: steps.append(1))
        return service.generate(requests, "test"), len(steps)

    speculative, speculative_steps = generate_and_count_steps("guessed")
    monkeypatch.setattr(SequenceState, "propose_tokens", lambda _: [])
    reference, reference_steps = generate_and_count_steps("plain")
    assert speculative == reference
    assert speculative_steps < reference_steps / 2


def test_prepacked_weights_give_the_same_probabilities(chat_factory, tmp_path, tiny_model):
    requests = [ChoiceRequest(prompt, ("A", "B", "C")) for prompt in PROMPTS]
    bfloat16_chat = LocalChat(data_root=tmp_path, model=str(tiny_model("llama")), dtype="bfloat16")
    expected = chat_factory().choose(requests, "test")
    assert bfloat16_chat.choose(requests, "test") == [
        pytest.approx(row, abs=0.05) for row in expected
    ]
