import pytest

from scigram.core.errors import UserError
from scigram.core.redaction import redact_secrets
from scigram.runs.lineage import History, trace


def test_trace_returns_the_options_prompts_and_input_versions_of_any_version(harness):
    harness.run_pipeline()
    harness.diagram_count, harness.prompts["second"] = 3, "verify {{ n }}"
    harness.run_pipeline()
    new, old = History(harness.create_catalog()).list_versions("checked")
    for version, count, prompt in [(old, 4, "check {{ n }}"), (None, 3, "verify {{ n }}")]:
        versions = trace(harness.create_catalog(), "checked", version)
        assert [saved.name for saved in versions] == ["checked", "described", "hints", "diagrams"]
        assert {saved.version for saved in versions} == {version or new}
        assert versions[0].lineage.origin.prompts["second"]["text"] == prompt
        assert versions[0].lineage.origin.services["model"]["service"] == "HashChat"
        assert versions[-1].lineage.origin.options == {"count": count}
    with pytest.raises(UserError, match=old):
        trace(harness.create_catalog(), "checked", "yesterday")
    with pytest.raises(UserError, match="Did you mean `checked`"):
        trace(harness.create_catalog(), "cheked")


def test_lineage_format_1_resolves_input_versions_and_is_up_to_date(harness):
    harness.run_pipeline()
    harness.prompts["first"] = "explain {{ n }}"
    harness.run_pipeline()
    inputs = [saved.inputs for saved in trace(harness.create_catalog(), "checked")]
    harness.downgrade_lineage_files()
    assert [saved.inputs for saved in trace(harness.create_catalog(), "checked")] == inputs
    assert harness.estimate_cost().node_count == 0


def test_manual_edit_records_the_edited_version(harness):
    harness.run_pipeline()
    (version,) = History(harness.create_catalog()).list_versions("hints")
    harness.create_catalog().save("hints", harness.create_catalog().load("hints").head(1))
    edit, diagrams = trace(harness.create_catalog(), "hints")
    assert (edit.lineage.edit_of, edit.lineage.rows, diagrams.version) == (version, 1, version)


def test_no_secret_is_saved(harness, monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", "SECRET-from-the-environment")
    body = {
        "api_key": "SECRET",
        "hf_token": "SECRET",
        "extra_headers": {"X-Tenant": "SECRET"},
        "proxy": "https://me:SECRET@example.org/v1/SECRET0123456789abcdef?sig=SECRET",
        "user": "SECRET-from-the-environment",
        "note": ["sk-SECRET0123456789abcdefgh"],
    }
    harness.settings = {"extra_body": body | {"max_tokens": 5}}
    harness.run_pipeline()
    assert not [f for f in harness.root.rglob("*") if f.is_file() and b"SECRET" in f.read_bytes()]
    origin = trace(harness.create_catalog(), "checked")[0].lineage.origin
    saved = origin.services["model"]["extra_body"]
    assert (saved["max_tokens"], saved["proxy"]) == (5, "https://example.org/v1/[hidden]")


def test_non_secret_options_are_not_redacted(tmp_path):
    options = {"key": True, "min_key_lead": 0.2, "use_key_terms": True, "author": "Ann"}
    options |= {"letter_tokens": 24, "model": "hf-internal-testing/tiny", "path": str(tmp_path)}
    assert redact_secrets(options) == options
