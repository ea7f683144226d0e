import csv
import hashlib
import io
import json
import os
import shutil
from types import SimpleNamespace

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from markdown_it import MarkdownIt
from PIL import Image

from scigram.core.errors import UserError
from scigram.core.files import make_staging_suffix
from scigram.core.options import Sampling
from scigram.datasets import ExportDataset
from scigram.exports import huggingface, release
from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.release import assemble_release, name_models
from scigram.services.image_store import ImageStore
from scigram.services.search.url_list import UrlList
from scigram.storage.images import get_image_path

CONTROL_TOKEN_TEXT = "An <image>, a <video>, an <audio>, {{image}} and <|image_pad|> in Å"
MARKUP = "a|b <b>c</b> [d](e) *f*\n# g"
MASKS = [{"letter": "A", "wipe": [1, 2, 3, 4], "badge": [1, 2, 3, 4]}]
COLUMNS = ["instruction_id", "subset", "split", "kind", "diagram", "image", "masks"]


@pytest.fixture
def image_hashes(tmp_path):
    colours = {"web": "red", "masked": "blue", "local": "#00000000", "held": "tan", "m3": "gold"}
    images = {name: Image.new("RGBA", (64, 64), colour) for name, colour in colours.items()}
    store = ImageStore(data_root=tmp_path)
    return SimpleNamespace(**{name: store.put(encode_png(image)) for name, image in images.items()})


@pytest.fixture
def instructions(image_hashes):
    rows = [
        ("c1", "align", "train", "caption", image_hashes.web, image_hashes.web, None),
        ("c2", "align", "train", "caption", image_hashes.local, image_hashes.local, None),
        ("q1", "vit", "train", "label", image_hashes.web, image_hashes.masked, json.dumps(MASKS)),
        ("q2", "vit", "test", "generated", image_hashes.held, image_hashes.held, None),
        ("m1", "m3", "train", "arc", None, None, None),
        ("m2", "m3", "train", "tqa", None, image_hashes.m3, None),
    ]
    return pd.DataFrame(rows, columns=COLUMNS, dtype="str").assign(
        prompt=CONTROL_TOKEN_TEXT, reply=CONTROL_TOKEN_TEXT
    )


@pytest.fixture
def save_export(tmp_path, image_hashes):
    rows = [
        (image_hashes.web, "https://example.org/a.png", "https://example.org", "cc-by-4.0", "=1+1"),
        (image_hashes.local, "/home/ada/book/b.png", "/home/ada/book/1.md", MARKUP, None),
        (image_hashes.held, "https://example.org/c.png", "/home/ada/book/2.md", None, "Zoë, Bo"),
    ]
    diagrams = pd.DataFrame(rows, columns=["sha256", "url", "page", "license", "author"])
    identity = {
        "model": "/home/ada/tuned",
        "url": "http://ada:pw@gpu/v1",
        "flags": ["-x=/home/ada"],
    }
    model = SimpleNamespace(identity=lambda: identity)

    def save_export(instructions, **settings):
        dataset = ExportDataset(str(tmp_path / "export"), str(tmp_path), **settings)
        models, options = name_models(model, model, model), {"sampling": Sampling(max_tokens=77)}
        dataset.save(assemble_release(instructions, diagrams, models, options))
        return dataset

    return save_export


@pytest.fixture
def export(tmp_path, save_export, instructions):
    save_export(instructions)
    return tmp_path / "export"


def read_json(path):
    return json.loads(path.read_bytes())


def read_files(directory):
    return {
        str(f.relative_to(directory)): f.read_bytes() for f in directory.rglob("*") if f.is_file()
    }


def test_llava_has_the_training_split_with_one_token_per_image(export):
    records = {file.stem: read_json(file) for file in export.glob("llava/*.json")}
    ids = {subset: [record["id"] for record in records[subset]] for subset in records}
    assert ids == {"align": ["c1", "c2"], "vit": ["q1"], "m3": ["m1", "m2"]}
    assert [record["id"] for record in read_json(export / "llava/test/vit.json")] == ["q2"]
    assert "image" not in records["m3"][0]
    for record in (record for subset in records.values() for record in subset):
        assert json.dumps(record).count("<image>") == ("image" in record)
        assert (
            record["conversations"][1]["value"].replace("< ", "<").replace("{ ", "{")
            == CONTROL_TOKEN_TEXT
        )
    transparent = Image.open(export / records["align"][1]["image"])
    assert transparent.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_llamafactory_paths_resolve_against_its_directory(export):
    directory = export / "llamafactory"
    datasets = read_json(directory / "dataset_info.json")
    assert list(datasets) == ["scigram_align", "scigram_vit", "scigram_vit_test", "scigram_m3"]
    for record in (
        r for dataset in datasets.values() for r in read_json(directory / dataset["file_name"])
    ):
        text = json.dumps(record)
        assert text.count("<image>") == len(record["images"])
        assert not any(token in text for token in ("<video>", "<audio>", "{{image}}", "<|"))
        assert all((directory / image).is_file() for image in record["images"])


def test_parquet_shards_contain_all_rows_and_match_the_card_patterns(
    save_export, instructions, monkeypatch
):
    monkeypatch.setattr(huggingface, "GROUP_ROWS", 1)
    monkeypatch.setattr(huggingface, "SHARD_BYTES", 1)
    monkeypatch.setattr(release, "BATCH_ROWS", 1)
    export = save_export(instructions).get_location()
    header = next(yaml.safe_load_all((export / "README.md").read_text()))
    patterns = [split["path"] for config in header["configs"] for split in config["data_files"]]
    shards = [shard for pattern in patterns for shard in sorted(export.glob(pattern))]
    rows = [row for shard in shards for row in pq.read_table(shard).to_pylist()]
    assert len(shards) == 6 and [row["id"] for row in rows] == list(instructions["instruction_id"])
    for row in rows:
        types = [part["type"] for part in row["prompt"][0]["content"]]
        assert types == ["image"] * (row["id"] != "m1") + ["text"]
        assert "<image>" not in json.dumps([row["prompt"], row["completion"]])
        assert [Image.open(io.BytesIO(i["bytes"])).width for i in row["images"]] in ([], [64])


def test_url_release_has_no_image_files_and_lists_omitted_rows(export, image_hashes, tmp_path):
    directory = export / "urls"
    assert {file.suffix for file in directory.rglob("*.*")} == {".jsonl", ".csv", ".md"}
    lines = [line for file in directory.rglob("*.jsonl") for line in file.read_text().splitlines()]
    rows = {row["id"]: row for row in map(json.loads, lines)}
    assert set(rows) == {"c1", "q1", "q2", "m1"}
    assert (rows["q1"]["sha256"], rows["q1"]["masks"]) == (image_hashes.web, MASKS)
    assert (rows["q1"]["url"], rows["q1"]["prompt"]) == (
        "https://example.org/a.png",
        CONTROL_TOKEN_TEXT,
    )
    omitted_section = (directory / "README.md").read_text().split("## ")[1]
    assert "| align | caption | 1 | 0 |\n| m3 | tqa | 1 | 0 |" in omitted_section
    hits = UrlList(data_root=tmp_path, path=directory / "images.csv").search([], 1)
    original = hashlib.sha256(get_image_path(tmp_path, image_hashes.web).read_bytes()).hexdigest()
    assert list(hits["expected_sha256"]) == [original, image_hashes.held]


def test_no_file_contains_a_local_path_or_endpoint(export):
    for name, content in read_files(export).items():
        assert b"/home" not in content and b"ada:pw" not in content, name


def test_card_and_attribution_escape_markup_and_formulas(export):
    html = MarkdownIt("js-default", {"html": True}).render((export / "README.md").read_text())
    assert "<td>a|b &lt;b&gt;c&lt;/b&gt; [d](e) *f* # g</td>" in html
    for fact in ("tuned (local)", "<td>77</td>", "CC BY-NC 3.0", "<td>not known</td>"):
        assert fact in html
    with (export / "attribution.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["author"], row["changes"]) for row in rows] == [
        ("'=1+1", ""),
        ("", ""),
        ("'=1+1", "labels hidden"),
        ("Zoë, Bo", ""),
    ]
    assert all((export / row["file"]).is_file() for row in rows)


def test_new_export_removes_stale_files_and_preserves_user_files(export, save_export, instructions):
    user_files = {"notes.txt": b"1", "images/mine.png": b"2", "llava/test/mine.json": b"3"}
    for name, content in (user_files | {"README.md": b"edited"}).items():
        (export / name).write_bytes(content)
    (export / "empty").mkdir()
    (export / "link").symlink_to("empty")
    for _ in range(2):
        dataset = save_export(instructions.iloc[:1])
    found = read_files(export)
    extra = set(found) - {*read_json(export / "manifest.json"), "manifest.json"}
    assert {name: found[name] for name in extra} == user_files | {"README.md.kept1": b"edited"}
    assert (export / "link").is_symlink() and (export / "empty").is_dir()
    assert len(list((export / "images").iterdir())) == 2
    assert [path.name for path in (export / "huggingface").iterdir()] == ["align"]
    assert dataset.load()["vit"] == []


def test_preview_has_the_first_training_records_of_each_subset(save_export, instructions):
    preview = save_export(instructions.assign(prompt="Why?\n{")).preview(nrows=1)
    assert preview["columns"] == ["prompt", "response", "subset", "image"]
    assert [row[2] for row in preview["data"]] == ["align", "vit", "m3"]
    assert preview["data"][2][0].split() == ["Why?", "{"]


def test_parquet_rows_name_their_split(export):
    rows = pd.read_parquet(export / "huggingface/vit")
    assert dict(zip(rows["id"], rows["split"], strict=True)) == {"q1": "train", "q2": "test"}


def test_card_config_changes_exactly_when_its_rows_change(save_export, instructions):
    def read_configs(rows):
        card = (save_export(rows).get_location() / "README.md").read_text()
        return {entry["config_name"]: entry for entry in next(yaml.safe_load_all(card))["configs"]}

    before = read_configs(instructions)
    instructions.loc[instructions["instruction_id"] == "q2", "reply"] = "Changed"
    after = read_configs(instructions)
    assert [subset for subset in before if before[subset] != after[subset]] == ["vit"]


def test_datasets_does_not_load_a_replaced_export_from_its_cache(
    save_export, instructions, tmp_path
):
    load_dataset = pytest.importorskip("datasets.load").load_dataset
    for response in ("first", "second"):
        export = save_export(instructions.assign(reply=response)).get_location()
        splits = load_dataset(str(export), "vit", cache_dir=str(tmp_path / "cache"))
        assert splits["train"][0]["completion"][0]["content"][0]["text"] == response


def test_control_tokens_are_escaped_in_every_trainer_format(save_export, instructions):
    text = "</s> <start_of_turn> [INST]"
    export = save_export(instructions.assign(prompt=text, reply=text)).get_location()
    contents = [(export / name / "m3.json").read_text() for name in ("llava", "llamafactory")]
    contents.append(json.dumps(pq.read_table(export / "huggingface/m3").to_pylist(), default=len))
    assert [content.count("< /s> < start_of_turn> [ INST]") for content in contents] == [4, 4, 4]


def test_url_release_omits_the_users_own_questions(save_export, instructions):
    own = instructions.iloc[[4]].assign(instruction_id="m3", kind="own", prompt="Secret exam")
    export = save_export(pd.concat([instructions, own], ignore_index=True)).get_location()
    assert b"Secret exam" not in b"".join(read_files(export / "urls").values())
    assert "| m3 | own | 1 | 0 |" in (export / "urls/README.md").read_text().split("## ")[1]
    assert "Secret exam" in (export / "llava/m3.json").read_text()


@pytest.mark.parametrize(
    ("name", "backup_name"),
    [
        ("llava/vit.json", "llava/vit.json.kept1"),
        ("urls/m3.jsonl", "kept/urls/m3.jsonl.kept1"),
        ("huggingface/vit/test-00000.parquet", "kept/huggingface/vit/test-00000.parquet.kept1"),
    ],
)
def test_modified_file_outdates_the_export_and_is_backed_up(
    save_export, instructions, name, backup_name
):
    dataset = save_export(instructions)
    path = dataset.get_location() / name
    original_stat, modified_content = path.stat(), path.read_bytes()[::-1]
    path.write_bytes(modified_content)
    os.utime(path, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    assert dataset.read_verified_lineage() is None
    assert save_export(instructions.iloc[:1]).read_verified_lineage()
    assert (dataset.get_location() / backup_name).read_bytes() == modified_content
    assert not path.exists() or path.read_bytes() != modified_content


def test_copied_export_is_hashed_once(export, tmp_path, image_hashes, monkeypatch):
    copy = shutil.copytree(export, tmp_path / "copy")
    dataset = ExportDataset(str(copy), str(tmp_path))
    assert dataset.read_verified_lineage()
    with monkeypatch.context() as patch:
        patch.delattr("scigram.exports.manifest.compute_file_digest")
        assert dataset.read_verified_lineage()
    next(copy.glob(f"images/{image_hashes.web}.*")).write_bytes(b"")
    assert dataset.read_verified_lineage() is None


def test_manifest_without_image_digests_is_migrated(export, save_export, instructions, tmp_path):
    manifest = read_json(export / "manifest.json")
    manifest |= {name: None for name in manifest if name.startswith(("images/", "huggingface/"))}
    (export / "manifest.json").write_text(json.dumps(manifest))
    assert ExportDataset(str(export), str(tmp_path)).read_verified_lineage()
    save_export(instructions.iloc[:1])
    manifest = read_json(export / "manifest.json")
    assert all(manifest.values()) and set(read_files(export)) == {*manifest, "manifest.json"}


def test_stale_data_files_are_moved_if_the_manifest_is_missing(export, save_export, instructions):
    (export / "manifest.json").unlink()
    save_export(instructions.iloc[:1])
    assert [path.name for path in (export / "huggingface").iterdir()] == ["align"]
    assert not list(export.glob("urls/m3*")) and not list(export.glob("*/test/*.json"))


def test_users_manifest_and_lineage_files_are_preserved(save_export, instructions, tmp_path):
    user_files = {"manifest.json": b'["mine"]', "lineage.json": b"{}"}
    (tmp_path / "export").mkdir()
    for name, content in user_files.items():
        (tmp_path / "export" / name).write_bytes(content)
    found = read_files(save_export(instructions).get_location())
    assert {name: found[f"{name}.kept1"] for name in user_files} == user_files


def test_deleting_any_file_invalidates_the_export_and_saving_restores_it(
    export, save_export, instructions
):
    before = read_files(export)
    for name in before:
        dataset = save_export(instructions)
        assert dataset.read_verified_lineage().rows == 6 and read_files(export) == before
        (export / name).unlink()
        assert dataset.read_verified_lineage() is None, name


def test_failed_save_preserves_the_previous_export(
    export, save_export, instructions, image_hashes, tmp_path
):
    before = read_files(export)
    get_image_path(tmp_path, image_hashes.m3).unlink()
    with pytest.raises(FileNotFoundError):
        save_export(instructions)
    assert read_files(export) == before and not list(tmp_path.glob(".export*"))


def test_export_recovers_from_a_kill_between_renames(export, save_export, instructions, tmp_path):
    (export / "notes.txt").write_text("mine")
    export.rename(tmp_path / ".export.0123abcd.old")
    (tmp_path / f".export{make_staging_suffix()}").mkdir()
    save_export(instructions)
    assert (export / "notes.txt").read_text() == "mine" and not list(tmp_path.glob(".export*"))


def test_formats_option_selects_the_exported_formats(export, save_export, instructions, tmp_path):
    assert (
        ExportDataset(str(export), str(tmp_path), formats=["urls"]).read_verified_lineage() is None
    )
    assert save_export(instructions, formats=["urls"]).read_verified_lineage()
    assert {path.name for path in export.iterdir() if path.is_dir()} == {"images", "llava", "urls"}
    with pytest.raises(UserError, match="Did you mean `huggingface`"):
        save_export(instructions, formats=["hugginface"])


def test_empty_instructions_export_empty_subsets(save_export, instructions):
    assert save_export(instructions.iloc[:0]).load() == {"align": [], "vit": [], "m3": []}


# These tests load the export with TRL and LLaMA-Factory, if they are installed.

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.mark.real_models
@pytest.mark.parametrize("subset", release.SUBSETS)
def test_trl_collates_the_parquet(export, subset, tmp_path):
    trl = pytest.importorskip("trl.trainer.sft_trainer")
    from datasets import load_dataset
    from transformers import AutoProcessor

    splits = load_dataset(str(export), subset, cache_dir=str(tmp_path / "cache"))
    assert list(splits) == (["train", "test"] if subset == "vit" else ["train"])
    processor = AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=False)
    rows = list(splits["train"])
    collate = trl.DataCollatorForVisionLanguageModeling(processor, completion_only_loss=True)
    batch = collate(rows)
    for row, tokens, labels in zip(rows, batch["input_ids"], batch["labels"], strict=True):
        image_token_counts = int((tokens == processor.image_token_id).sum())
        assert image_token_counts == processor.image_seq_len * (row["id"] != "m1")
        assert processor.decode(labels[labels != -100]).strip().startswith("An < image>, a")


@pytest.mark.real_models
def test_llamafactory_loads_and_collates(export, tmp_path):
    data = pytest.importorskip("llamafactory.data")
    from llamafactory.hparams import DataArguments, ModelArguments
    from llamafactory.model import load_tokenizer
    from transformers import Seq2SeqTrainingArguments

    directory = export / "llamafactory"
    names = ",".join(read_json(directory / "dataset_info.json"))
    sources = DataArguments(dataset=names, dataset_dir=str(directory), template="llava")
    model = ModelArguments(
        model_name_or_path=save_tiny_llava_processor(tmp_path), cache_dir=str(tmp_path / "c")
    )
    parts = load_tokenizer(model)
    template = data.get_template_and_fix_tokenizer(parts["tokenizer"], sources)
    training = Seq2SeqTrainingArguments(output_dir=str(tmp_path), use_cpu=True, report_to=[])
    rows = list(
        data.get_dataset(template, model, sources, training, "sft", **parts)["train_dataset"]
    )
    batch = data.SFTDataCollatorWith4DAttentionMask(template=template, **parts)(rows)
    image_token_counts = (batch["input_ids"] == parts["processor"].image_token_id).sum(dim=1)
    assert image_token_counts.tolist() == [4, 4, 4, 4, 0, 4] and len(batch["pixel_values"]) == 5


def save_tiny_llava_processor(directory):
    """Return the path of a LLaVA processor, as LLaMA-Factory has no template for SmolVLM."""
    from transformers import AutoTokenizer, CLIPImageProcessor, LlavaProcessor

    image_processor = CLIPImageProcessor(size={"shortest_edge": 28}, crop_size=28)
    tokenizer = AutoTokenizer.from_pretrained(SMOLVLM)
    LlavaProcessor(image_processor, tokenizer, patch_size=14).save_pretrained(directory / "llava")
    return str(directory / "llava")
