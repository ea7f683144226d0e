"""The in-process models on a CUDA GPU, against the same requests on the CPU."""

import re

import numpy as np
import pytest
import torch
import transformers
from tiny_models import SIZES, VISION, build_byte_tokenizer

from scigram.core.options import Sampling
from scigram.modeling.forward_pass import compute_response_log_probs
from scigram.modeling.hardware import select_device
from scigram.modeling.packing import Tokens, pack_sequences
from scigram.protocols.models import ChatRequest, ChoiceRequest
from scigram.protocols.terminology import Passage
from scigram.services.entailment import EntailmentChecker
from scigram.services.image_encoder import SiglipEncoder
from scigram.services.local_chat import LocalChat
from scigram.services.term_encoder import TransformerTermEncoder

pytestmark = pytest.mark.skipif(not torch.cuda.device_count(), reason="needs a CUDA GPU")

ARCHITECTURES = ["llama", "smolvlm", "onevision", "qwen2_vl", "qwen2_5_vl", "qwen3_vl"]
PROMPTS = ["Name a rock.", "Name a rock that floats on water.", "Why?", "Name a river."]
each_dtype = pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 0.005), ("auto", 0.08), ("float16", 0.02)]
)


@pytest.fixture
def make_services(tmp_path):
    def make_cpu_and_cuda_service(service_class, directory, dtype):
        """The two `model` paths differ, so that the services share no journal entry."""
        (tmp_path / "link").symlink_to(directory)
        return (
            service_class(data_root=tmp_path, model=str(directory), device="cpu", dtype="float32"),
            service_class(data_root=tmp_path, model=str(tmp_path / "link"), dtype=dtype),
        )

    return make_cpu_and_cuda_service


def list_prompts_and_images(name, noise_images):
    images = [None] if name == "llama" else [None, *noise_images, tuple(noise_images)]
    return [(prompt, image) for prompt in PROMPTS for image in images]


def save_random_model(directory, auto_class, config, processor):
    torch.manual_seed(0)
    auto_class.from_config(config).save_pretrained(directory)
    processor.save_pretrained(directory)
    return directory


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_greedy_responses_equal_those_on_the_cpu(make_services, tiny_model, noise_images, name):
    cpu, cuda = make_services(LocalChat, tiny_model(name), "float32")
    cuda.batch_size = 3
    pairs = list_prompts_and_images(name, noise_images)
    requests = [ChatRequest(prompt, Sampling(max_tokens=10), image) for prompt, image in pairs]
    assert cuda.generate(requests, "test") == cpu.generate(requests, "test")
    assert cuda.engine.model.device.type == "cuda"


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_sampled_responses_match_their_regex(make_services, tiny_model, noise_images, name):
    _, cuda = make_services(LocalChat, tiny_model(name), "auto")
    sampling, regex = Sampling(max_tokens=60, temperature=1, top_p=0.9), r"Which [a-z]{3,9}\?"
    pairs = list_prompts_and_images(name, noise_images)
    requests = [ChatRequest(prompt, sampling, image, regex) for prompt, image in pairs]
    texts = [response.text for response in cuda.generate(requests, "test")]
    assert all(re.fullmatch(regex, text) for text in texts) and len(set(texts)) > 1


@each_dtype
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_option_probabilities_equal_those_on_the_cpu(
    make_services, tiny_model, noise_images, name, dtype, tolerance
):
    cpu, cuda = make_services(LocalChat, tiny_model(name), dtype)
    pairs = list_prompts_and_images(name, noise_images)
    requests = [ChoiceRequest(prompt, ("A", "B", "C"), image) for prompt, image in pairs]
    expected = cpu.choose(requests, "test")
    np.testing.assert_allclose(cuda.choose(requests, "test"), expected, atol=tolerance)


@pytest.mark.parametrize("dtype", ["float32", "auto"])
def test_a_long_shared_prefix_needs_no_quadratic_memory(make_services, tiny_model, dtype):
    model = make_services(LocalChat, tiny_model("llama"), dtype)[1].engine.model
    token_count = 30_000
    paper = [index % 200 for index in range(token_count)]
    (packed,) = pack_sequences(
        [Tokens([*paper, token, 1], reply_start=token_count) for token in range(3)]
    )
    torch.cuda.reset_peak_memory_stats()
    initial_bytes = torch.cuda.memory_allocated()
    assert compute_response_log_probs(model, packed, []).isfinite().all()
    assert torch.cuda.max_memory_allocated() - initial_bytes < token_count**2 / 4


def test_cudnn_attention_is_disabled():
    assert select_device().type == "cuda" and not torch.backends.cuda.cudnn_sdp_enabled()


@each_dtype
def test_entailment_scores_equal_those_on_the_cpu(make_services, tmp_path, dtype, tolerance):
    config = transformers.DebertaV2Config(
        **SIZES,
        vocab_size=300,
        pooler_hidden_size=SIZES["hidden_size"],
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        id2label={0: "entailment", 1: "neutral"},
    )
    auto_class = transformers.AutoModelForSequenceClassification
    directory = save_random_model(tmp_path / "deberta", auto_class, config, build_byte_tokenizer())
    cpu, cuda = make_services(EntailmentChecker, directory, dtype)
    pairs = [(passage, statement) for passage in PROMPTS for statement in PROMPTS]
    np.testing.assert_allclose(cuda.support(pairs), cpu.support(pairs), atol=tolerance)


@each_dtype
def test_term_vectors_equal_those_on_the_cpu(make_services, tmp_path, dtype, tolerance):
    config = transformers.RobertaConfig(**SIZES, vocab_size=300)
    auto_class = transformers.AutoModel
    directory = save_random_model(tmp_path / "roberta", auto_class, config, build_byte_tokenizer())
    cpu, cuda = make_services(TransformerTermEncoder, directory, dtype)
    passages = [Passage(PROMPTS, [[(0, 7, 11), (1, 7, 11)], [(3, 7, 12)]])]
    expected = cpu.compute_mean_vectors(passages)
    np.testing.assert_allclose(cuda.compute_mean_vectors(passages), expected, atol=tolerance)


@each_dtype
def test_embeddings_equal_those_on_the_cpu(make_services, tmp_path, noise_images, dtype, tolerance):
    text_config = {**SIZES, "vocab_size": 300, "bos_token_id": 0, "eos_token_id": 1}
    config = transformers.SiglipConfig(vision_config=VISION, text_config=text_config)
    image_processor = transformers.SiglipImageProcessor(size={"height": 32, "width": 32})
    processor = transformers.SiglipProcessor(image_processor, build_byte_tokenizer())
    directory = save_random_model(tmp_path / "siglip", transformers.AutoModel, config, processor)
    cpu, cuda = make_services(SiglipEncoder, directory, dtype)
    np.testing.assert_allclose(cuda.embed_texts(PROMPTS), cpu.embed_texts(PROMPTS), atol=tolerance)
    expected = cpu.embed_images(noise_images)
    np.testing.assert_allclose(cuda.embed_images(noise_images), expected, atol=tolerance)
