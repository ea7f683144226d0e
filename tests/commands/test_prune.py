import json
import shutil
from contextlib import closing

import pandas as pd
import pytest
from fake_training import interrupt_training, train_model, write_with_checksum
from kedro.io import Version

from scigram import settings
from scigram.core.errors import UserError
from scigram.core.files import make_staging_suffix
from scigram.datasets import ModelsDataset, ReviewPageDataset, TableDataset
from scigram.datasets.base import Lineage, Origin
from scigram.runs import ownership, pruning, references
from scigram.runs.lineage import History, trace
from scigram.runs.references import ProjectConfiguration, read_project_configuration
from scigram.services.image_store import ImageStore
from scigram.storage.images import IMAGE_STORE_DIRECTORY, get_image_path
from scigram.storage.journal import JOURNAL_FILE, Journal
from scigram.storage.model_manifest import MANIFEST_FILE, write_manifest
from scigram.trainer.job import CHECKPOINT_FILE, FEATURES_DIRECTORY, TENSORBOARD_DIRECTORY


def run_prune(harness, configuration=None, **options):
    """Delete the unused paths. Return the reason for each reported path, None if it was deleted."""
    configuration = configuration or ProjectConfiguration(harness.root)
    plan = pruning.plan_pruning(harness.create_catalog(), harness.root, configuration, **options)
    reasons = {path: None for paths in plan.unused.values() for path in paths}
    for path in reasons:
        pruning.delete_path(path)
    return reasons | {path: reason for (_, reason), paths in plan.kept.items() for path in paths}


def list_images(harness):
    return {path.name for path in harness.root.glob(f"{IMAGE_STORE_DIRECTORY}/*/*")}


def get_version(day):
    return f"2026-01-{day:02}T00.00.00.000Z"


def save_version(harness, name, day, data, dataset_type=TableDataset, inputs=None, **arguments):
    """Save `data` as a run does, add its catalog entry, and return the version's directory."""
    arguments["filepath"] = f"{harness.root}/03_primary/{name}.parquet"
    dataset = dataset_type(version=Version(None, get_version(day)), **arguments)
    dataset.made_from = {"code": ""}
    dataset.origin = Origin(node="node", scigram="0", versions=inputs or {})
    dataset.save(data)
    harness.entries[name] = dataset_type(**arguments)
    return dataset.path.parent


def save_models(harness, *stages, name="tuned"):
    """Train a model for each of `stages`, and name each in a newer version of the table `name`."""
    models = [train_model(harness.root, stage) for stage in stages]
    for day, model in enumerate(models, 1):
        table = pd.DataFrame({"folder": [f"06_models/{model.name}"]})
        save_version(harness, name, day, table, ModelsDataset, data_root=harness.root)
    return models


@pytest.fixture
def old_version(harness):
    """The directory of a superseded version, whose table is the only one to name an image."""
    image = ImageStore(data_root=harness.root).put(b"image")
    directory = save_version(harness, "captions", 1, pd.DataFrame({"sha256": [image]}))
    save_version(harness, "captions", 2, pd.DataFrame({"sha256": [""]}))
    return directory


def test_old_versions_are_deleted_with_their_images_and_nothing_is_outdated(harness):
    for harness.diagram_count in (2, 3, 4):
        harness.run_pipeline()
    run_prune(harness, keep_count=2)
    assert len(History(harness.create_catalog()).list_versions("checked")) == 2
    assert len(list_images(harness)) == 7
    harness.downgrade_lineage_files()
    run_prune(harness)
    assert list_images(harness) == set(harness.create_catalog().load("diagrams")["sha256"])
    assert harness.estimate_cost().node_count == 0 and run_prune(harness) == {}


def test_saved_edits_and_inputs_of_kept_versions_are_kept(harness):
    harness.run_pipeline()
    harness.create_catalog().save("hints", harness.create_catalog().load("hints").head(1))
    all_nodes, harness.nodes, harness.diagram_count = harness.nodes, harness.nodes[:2], 3
    harness.run_pipeline()
    harness.nodes = all_nodes
    assert set(run_prune(harness).values()) == {ownership.SAVED_BY_HAND}
    assert all(saved.lineage for saved in trace(harness.create_catalog(), "checked"))


def edit_in_place(directory):
    file = directory / "captions.parquet"
    pd.read_parquet(file).assign(caption="corrected").to_parquet(file)


@pytest.mark.parametrize(
    ("change", "expected_reason"),
    [
        (edit_in_place, ownership.MODIFIED),
        (lambda path: (path / "notes.txt").write_text("mine"), ownership.EXTRA_FILES),
        (lambda path: (path / ".hidden").mkdir(), ownership.EXTRA_FILES),
        (lambda path: (path / "lineage.json").unlink(), ownership.NO_RECORD),
        (
            lambda path: (path.parents[2] / "link").symlink_to(path / "captions.parquet"),
            pruning.LINKED,
        ),
    ],
)
def test_changed_or_linked_version_is_kept_with_its_images(
    harness, old_version, change, expected_reason
):
    change(old_version)
    assert run_prune(harness, delete_unfinished=True) == {old_version: expected_reason}
    assert len(list_images(harness)) == 1


@pytest.mark.parametrize("name", ["0-backup", "backup"])
def test_copy_of_a_version_is_kept_and_does_not_displace_the_newest(harness, old_version, name):
    copy = shutil.copytree(old_version, old_version.with_name(name))
    assert run_prune(harness) == {old_version: None, copy: ownership.COPY}
    assert len(list_images(harness)) == 1


def test_export_outside_the_catalog_keeps_its_inputs(harness, old_version):
    (harness.root / "03_primary/export-v1").mkdir()
    origin = Origin(node="node", scigram="0", versions={"captions": old_version.name})
    Lineage(made_from={}, origin=origin, content="").write_file(
        harness.root / "03_primary/export-v1"
    )
    (harness.root / "lineage.json").write_text('["of another program"]')
    assert run_prune(harness) == {}


def test_version_that_was_read_as_a_source_file_is_kept(harness, old_version):
    lineage_file = save_version(harness, "scores", 3, pd.DataFrame({"a": [1]})) / "lineage.json"
    lineage = json.loads(lineage_file.read_text())
    lineage["origin"]["sources"] = {"files": {"filepath": str(old_version / "captions.parquet")}}
    lineage_file.write_text(json.dumps(lineage))
    assert run_prune(harness) == {old_version: pruning.INPUT}


def test_review_samples_are_kept_for_raters(harness):
    class TextPage(ReviewPageDataset):
        def write_file(self, data, path):
            path.write_text(data)

    def save_review(day, sample_id):
        table = pd.DataFrame({"sample": [sample_id]})
        sample = save_version(harness, "review_sample", day, table)
        return sample, save_version(harness, "review_page", day, f"<p>{sample_id}</p>", TextPage)

    rated, unrated, _ = (save_review(day, f"s-{day}a2b3c4d") for day in (1, 2, 3))
    ratings = harness.root / "01_raw/ratings"
    ratings.mkdir(parents=True)
    rows = "Sample;Rater;Item;Criterion;Answer\r\nS-1A2B3C4D;Ana;d-0123456789;is_diagram;yes\r\n"
    (ratings / "ana.csv").write_text(rows, "utf-16", newline="")
    configuration = ProjectConfiguration(harness.root, rating_paths={ratings})
    expected = dict.fromkeys(rated, pruning.RATED)
    assert run_prune(harness, configuration) == expected | dict.fromkeys(unrated, pruning.UNRATED)
    (ratings / "raters.zip").write_bytes(b"PK\3\4\0")
    assert set(run_prune(harness, configuration, delete_unfinished=True).values()) == {
        pruning.RATED
    }
    (ratings / "raters.zip").unlink()
    reasons = run_prune(harness, configuration, delete_unfinished=True)
    assert reasons == expected | dict.fromkeys(unrated)


def test_image_is_deleted_only_if_it_is_intact_and_unreferenced(harness):
    store = ImageStore(data_root=harness.root)
    names = [store.put(bytes([index])) for index in range(6)]
    nested, saved, downloaded, linked, edited, unused = (
        get_image_path(harness.root, n) for n in names
    )
    other = TableDataset(f"{harness.root}/03_primary/other.parquet", Version(None, "1"))
    other.save(pd.DataFrame({"pages": [[{"image": nested.name, "bytes": b"\xff"}]]}))
    other.path.with_name("truncated").write_bytes(other.path.read_bytes()[:50])
    pd.DataFrame({"file.path": [str(saved)]}).to_parquet(harness.root / "mine.parquet")
    with closing(Journal(harness.root / JOURNAL_FILE)) as journal:
        journal.write_results({"key": f'["{downloaded.name}",1,1]'.encode()})
    (harness.root / "figure.png").symlink_to(linked)
    edited.write_bytes(b"annotated")
    copy = unused.copy(unused.with_suffix(".png"))
    assert run_prune(harness) == {
        downloaded: pruning.RESUMABLE,
        linked: pruning.LINKED,
        edited: ownership.MODIFIED,
        copy: ownership.NO_RECORD,
        unused: None,
    }
    assert run_prune(harness, delete_unfinished=True)[downloaded] is None


def test_directory_behind_a_link_is_read_but_not_pruned(harness, old_version, tmp_path_factory):
    other_disk = tmp_path_factory.mktemp("disk")
    for name in ("02_intermediate", "03_primary"):
        (harness.root / name).symlink_to((harness.root / name).rename(other_disk / name))
    ImageStore(data_root=harness.root).put(b"of another data_root")
    assert list(run_prune(harness).values()) == [pruning.BEHIND_LINK] * 2


def test_superseded_model_is_deleted_with_its_logs(harness):
    old, current = save_models(harness, "vit", "révision")
    (other_environment,) = save_models(harness, "parts", name="parts_tuned")
    del harness.entries["parts_tuned"]
    run_prune(harness, delete_unfinished=True)
    expected = {current.name, other_environment.name}
    assert {path.name for path in old.parent.iterdir()} == expected
    assert {path.name for path in (harness.root / TENSORBOARD_DIRECTORY).iterdir()} == expected


@pytest.mark.parametrize(
    ("change", "expected_reason"),
    [
        (lambda path: (path / "model.safetensors").write_bytes(b"weighTs"), ownership.MODIFIED),
        (lambda path: (path / "README.md").write_text("mine"), ownership.EXTRA_FILES),
        (lambda path: (path / MANIFEST_FILE).unlink(), ownership.NO_RECORD),
        (lambda path: write_manifest(path, path.name, stage=None), ownership.ASSEMBLED),
        (lambda path: (path.parents[1] / "best").symlink_to(path), pruning.LINKED),
    ],
)
def test_changed_or_linked_model_is_kept_with_its_logs(harness, change, expected_reason):
    model, _ = save_models(harness, "vit", "m3")
    change(model)
    assert run_prune(harness, delete_unfinished=True)[model] == expected_reason
    assert (harness.root / TENSORBOARD_DIRECTORY / model.name).exists()


def test_users_copies_and_logs_are_kept_when_the_model_is_deleted(harness):
    model, _ = save_models(harness, "align", "vit")
    copies = [model.copy(model.with_name(n)) for n in (f"keep-{model.name}", "best-202701081530")]
    log_directory = harness.root / TENSORBOARD_DIRECTORY / model.name
    (log_directory / "plot.png").write_bytes(b"mine")
    reasons = run_prune(harness, delete_unfinished=True)
    assert [reasons[path] for path in (model, *copies)] == [None, ownership.COPY, ownership.COPY]
    assert reasons[log_directory] == ownership.EXTRA_FILES


def test_interrupted_run_is_deleted_only_with_unfinished(harness):
    start, _ = save_models(harness, "align", "vit")
    finished = train_model(harness.root, "first")
    workspace = interrupt_training(harness.root, "second", after=f"06_models/{start.name}")
    features = write_with_checksum(harness.root / FEATURES_DIRECTORY / f"1-{'a' * 24}" / ("b" * 64))
    paths = (finished, workspace, features)
    reasons = run_prune(harness)
    assert start.exists() and {reasons[path] for path in paths} == {pruning.RESUMABLE}
    run_prune(harness, delete_unfinished=True)
    assert not any(path.exists() for path in (start, *paths))


def test_checkpoints_and_features_without_proof_are_kept(harness):
    annotated, unverified = (interrupt_training(harness.root, stage) for stage in ("a", "b"))
    copy = annotated.copy(annotated.with_name(f"keep-{annotated.name}"))
    (annotated / "notes.txt").write_text("mine")
    (unverified / CHECKPOINT_FILE).write_bytes(b"no checksum")
    features = write_with_checksum(harness.root / FEATURES_DIRECTORY / f"1-{'a' * 24}" / ("b" * 64))
    features_copy = features.copy(features.with_suffix(".pt"))
    features.write_bytes(b"no checksum")
    expected = {
        annotated: ownership.EXTRA_FILES,
        unverified: ownership.BAD_CHECKSUM,
        copy: ownership.COPY,
        features: ownership.BAD_CHECKSUM,
        features_copy: ownership.NO_RECORD,
    }
    assert expected.items() <= run_prune(harness, delete_unfinished=True).items()


def test_only_paths_with_a_valid_staging_suffix_are_half_written(harness):
    half_written = harness.root / f"03_primary/.export{make_staging_suffix()}"
    lookalikes = [".notes.20270108.partial", ".notes.2027010820270108.partial"]
    for path in (half_written, *map(half_written.with_name, lookalikes)):
        path.mkdir(parents=True)
    (harness.root / "01_raw" / half_written.name).mkdir(parents=True)
    assert run_prune(harness) == {half_written: None}


@pytest.fixture
def configure(harness, monkeypatch):
    """A function that writes files under conf/, and returns the project's configuration."""
    monkeypatch.setattr(references, "settings", settings)
    monkeypatch.chdir(harness.root)

    def write_and_read_configuration(files):
        defaults = {
            "base/globals.yml": "data_root: .\ncurriculum: book",
            "base/catalog.yml": "ratings: {type: scigram.datasets.RatingFilesDataset, path: a}",
            "base/parameters.yml": "seed: 0",
            "local/.gitkeep": "",
        }
        for name, text in (defaults | files).items():
            (harness.root / "conf" / name).parent.mkdir(parents=True, exist_ok=True)
            (harness.root / "conf" / name).write_text(text)
        loader = settings.ConfigLoader(str(harness.root / "conf"), **settings.CONFIG_LOADER_ARGS)
        return read_project_configuration(harness.root, loader)

    return write_and_read_configuration


def test_every_environment_is_resolved_through_variables_and_links(
    harness, configure, tmp_path_factory, monkeypatch
):
    linked, weights_linked, commented, unused, _ = save_models(harness, "a", "b", "c", "d", "e")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "best").symlink_to(linked)
    (elsewhere / "mine").mkdir()
    (elsewhere / "mine/model.safetensors").symlink_to(weights_linked / "model.safetensors")
    monkeypatch.setenv("HOME", str(elsewhere))
    configuration = configure(
        {
            "gpu/globals.yml": f"models: {elsewhere}",
            "gpu/catalog.yml": "student: {type: x, model: '${globals:models}/best'}\n"
            "ratings: {type: scigram.datasets.RatingFilesDataset, path: b}",
            "local/parameters.yml": f"model: ~/mine\n# model: 06_models/{commented.name}",
            "accelerate/two_gpus.yaml": "num_processes: 2",
        }
    )
    assert configuration.rating_paths == {harness.root / "a", harness.root / "b"}
    reasons = run_prune(harness, configuration)
    assert {reasons[model] for model in (linked, weights_linked, commented)} == {pruning.CONFIGURED}
    assert reasons[unused] is None


def test_environment_that_cannot_be_loaded_stops_pruning(configure):
    with pytest.raises(UserError, match="Nothing was pruned: the environment `gpu`"):
        configure({"gpu/catalog.yml": "student: {model: '${runtime_params:model}'}"})
