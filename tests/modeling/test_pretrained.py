import pytest

from scigram.core.errors import UserError
from scigram.modeling import model_source
from scigram.services import pretrained


def test_model_loads_from_its_snapshot_after_one_complete_download(tmp_path, monkeypatch):
    snapshot, calls = tmp_path / "snapshots/0a1b", []
    snapshot.mkdir(parents=True)
    config = str(snapshot / "config.json")
    monkeypatch.setattr(model_source.hub, "try_to_load_from_cache", lambda *_, **__: config)

    class AutoPart:
        @staticmethod
        def from_pretrained(source, revision=None):
            calls.append((source, revision))
            if len(calls) == 1:
                raise OSError("The download was cut off.")

    service = pretrained.PretrainedService(data_root=tmp_path, model="someone/model")
    with pytest.raises(UserError, match="cut off"):
        service.load_part(AutoPart)
    service.load_part(AutoPart)
    service.load_part(AutoPart)
    assert calls == [("someone/model", "0a1b"), ("someone/model", "0a1b"), (snapshot, None)]
