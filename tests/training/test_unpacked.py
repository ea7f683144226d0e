"""Students that cannot be packed, and the response prefix of every architecture."""

import pytest
import torch
from trained import ARCHITECTURES, build_reference_inputs, load_weights, read_losses

from scigram.core.options import Sampling
from scigram.modeling.architectures import can_pack
from scigram.modeling.chat_format import ChatFormat
from scigram.protocols.models import ChatRequest, ChoiceRequest
from scigram.services.image_store import ImageStore
from scigram.services.local_chat import LocalChat
from scigram.trainer import loop

UNPACKED_ARCHITECTURES = ["qwen3_5", "gemma3", "gemma4"]


@pytest.mark.parametrize("name", UNPACKED_ARCHITECTURES)
def test_an_unpacked_student_has_transformers_loss_and_learns(job_factory, records, name, tmp_path):
    records = [record | {"reply": "Yes"} for record in records[:3]]
    job = job_factory(name, records=records, epochs=12, warmup=0)
    model, processor = LocalChat(**job.model).load()
    assert not can_pack(model.config)
    losses = []
    for record in job.records:
        inputs = build_reference_inputs(processor, record, ImageStore(data_root=tmp_path))
        labels = inputs["input_ids"].clone()
        labels[:, : -len(" Yes") - 1] = -100
        losses.append(model(**inputs, labels=labels).loss.item())

    loop.train_stage(job)
    assert read_losses(job.output)[0] == pytest.approx(sum(losses) / len(losses), abs=1e-4)
    before, after = load_weights(job.model["model"]), load_weights(job.output)
    changed = " ".join(key for key in before if not torch.equal(before[key], after[key]))
    assert any(projector in changed for projector in ("merger", "projector", "embed_vision"))

    tuned = LocalChat(**job.model | {"model": str(job.output)})
    prompt, image = job.records[1].prompt, job.records[1].image
    (probabilities,) = tuned.choose([ChoiceRequest(prompt, ("Nop", "Yes"), image)], "Scoring")
    assert probabilities[1] > 0.9
    request = ChatRequest(prompt, Sampling(max_tokens=8, temperature=0), image, regex="Yes|Nop")
    (response,) = tuned.generate([request], "Answering")
    assert (response.text, response.finished) == ("Yes", True)


@pytest.mark.parametrize("name", [*ARCHITECTURES, *UNPACKED_ARCHITECTURES])
@pytest.mark.parametrize(
    ("generation_prompt", "expected"),
    [("assistant:", " Yes<end_of_utterance>"), ("assistant\n", "Yes<end_of_utterance>")],
)
def test_a_response_is_trained_after_the_generation_prompt(
    job_factory, name, generation_prompt, expected
):
    """The second template opens a finished turn differently, as LLaVA-OneVision's does."""
    _, processor = LocalChat(**job_factory(name).model)._class_and_processor
    processor.chat_template = processor.chat_template.replace("assistant:", generation_prompt)
    chat = ChatFormat(processor)
    asked, trained = (
        chat.tokenize_turns("Is it?"),
        chat.tokenize_turns("Is it?", None, (), "Yes", True),
    )
    assert trained.ids[: trained.reply_start] == asked.ids
    assert chat.tokenizer.decode(trained.ids[trained.reply_start :]) == expected
