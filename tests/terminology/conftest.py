from pathlib import Path

import pandas as pd
import pytest
import yaml

from scigram.pipelines.terminology import options
from scigram.pipelines.terminology.pipeline import create_pipeline
from scigram.readers.curriculum import read_curriculum
from scigram.services.frequencies import WordFreq
from scigram.services.language import BundledLanguage
from scigram.services.term_encoder import TransformerTermEncoder

ROOT = Path(__file__).parents[2]
DEFAULTS = yaml.safe_load((ROOT / "conf/base/parameters_terminology.yml").read_text())
OPTION_CLASSES = {
    "candidates": options.CandidateOptions,
    "filters": options.FilterOptions,
    "centroid": options.CentroidOptions,
    "score": options.ScoreWeights,
}


@pytest.fixture(scope="session")
def language():
    return BundledLanguage(data_root=Path())


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    """Return the path of a random byte-level RoBERTa with a window of 126 tokens."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    directory = tmp_path_factory.mktemp("roberta")
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    RobertaTokenizer({t: i for i, t in enumerate(tokens)}, merges=[]).save_pretrained(directory)
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(tokens), hidden_size=32, intermediate_size=32, num_hidden_layers=2,
        num_attention_heads=2, max_position_embeddings=130, initializer_range=0.2,
    )  # fmt: skip
    RobertaModel(config).save_pretrained(directory)
    return str(directory)


@pytest.fixture
def encoder(tiny_roberta, tmp_path):
    return TransformerTermEncoder(data_root=tmp_path, model=tiny_roberta, dtype="float32")


@pytest.fixture
def run_stage(language, encoder, tmp_path):
    """Return a function that runs the nodes on Markdown or tables, with parameter overrides."""

    def run_nodes(curriculum, **overrides):
        if isinstance(curriculum, str):
            (tmp_path / "book.md").write_text(curriculum, encoding="utf-8")
            curriculum = tmp_path / "book.md"
        data = {
            "curriculum": vars(read_curriculum(curriculum))
            if isinstance(curriculum, Path)
            else curriculum,
            "language": language,
            "general_frequencies": WordFreq(data_root=tmp_path),
            "term_encoder": encoder,
        }
        for name, block in DEFAULTS["terminology"].items():
            data[f"params:terminology.{name}"] = OPTION_CLASSES[name](
                **block | overrides.get(name, {})
            )
        for node in create_pipeline().to_outputs("terms").nodes:
            data |= node.run({name: data[name] for name in node.inputs})
        return data

    return run_nodes


@pytest.fixture
def sample() -> dict[str, pd.DataFrame]:
    return vars(read_curriculum(ROOT / "data/01_raw/sample/lessons"))
