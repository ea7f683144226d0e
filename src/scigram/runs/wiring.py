"""The node inputs that depend on the settings. They are registered once a context has loaded.

An input that a node will not read becomes `unused`, so nothing is built or loaded for it: scoring
a served model on a benchmark needs no dataset and no training. Chat services that parameters name
are added, so the run checks, fingerprints and releases them like any other.
"""

from collections.abc import Callable, Iterable
from typing import Any

from kedro.io import DataCatalog, DatasetNotFoundError
from kedro.pipeline import Node, Pipeline

from scigram.core.errors import UserError, suggest_name
from scigram.core.options import BASE, Options
from scigram.datasets.services import ServiceDataset
from scigram.pipelines.evaluation.options import EvaluationOptions, list_student_names
from scigram.pipelines.synthesis.labels import LabelOptions
from scigram.pipelines.synthesis.options import (
    BookCaptionOptions,
    CaptionGateOptions,
    CaptionOptions,
    CheckOptions,
    HintOptions,
    QuestionOptions,
)
from scigram.pipelines.synthesis.relations.options import RelationOptions, SyntheticDiagramOptions
from scigram.pipelines.synthesis.scenes.options import ParsingOptions
from scigram.services.chat import ChatService

UNUSED = "unused"
UNUSED_ENTRY = {UNUSED: {"type": "scigram.datasets.NoModelDataset"}}

type InputChange = tuple[list[str], list[str]]  # the unread inputs, and those to add


def build_settings_catalog(config: Any) -> DataCatalog:
    """Return the lazy entries and the first two levels of parameters, for `wire_pipeline`."""
    catalog = DataCatalog.from_config(config["catalog"], config["credentials"])
    for name, block in config["parameters"].items():
        catalog[f"params:{name}"] = block
        for key, value in block.items() if isinstance(block, dict) else ():
            catalog[f"params:{name}.{key}"] = value
    return catalog


def wire_pipeline(pipeline: Pipeline, catalog: Any) -> Pipeline:
    """Return `pipeline` with the inputs that the settings in `catalog` call for."""
    return Pipeline(_wire_node(node, catalog) for node in pipeline.nodes)


def _wire_node(node: Node, catalog: Any) -> Node:
    rule = RULES.get(node.short_name)
    if rule is None or not node.func.__module__.startswith("scigram."):
        return node
    try:
        unread, added = rule(catalog)
    except DatasetNotFoundError:  # `check_catalog_entries` reports it, if the run needs the node
        return node
    inputs = [UNUSED if name in unread else name for name in node.inputs]
    inputs += [name for name in added if name not in inputs]
    (output,) = node.outputs
    return Node(
        node.func, inputs, output, name=node.short_name, namespace=node.namespace, tags=node.tags
    )


def _wire_find_labels(catalog: Any) -> InputChange:
    hints = _load_options(HintOptions, "synthesis.hints", catalog)
    has_label_questions = _load_options(LabelOptions, "synthesis.labels", catalog).enabled
    captions = _load_options(BookCaptionOptions, "synthesis.book_captions", catalog)
    needs_labels = hints.labels or hints.sentences or has_label_questions or captions.enabled
    return [] if needs_labels else ["ocr"], []


def _wire_gather_hints(catalog: Any) -> InputChange:
    hints = _load_options(HintOptions, "synthesis.hints", catalog)
    has_teacher = "teacher" not in _list_unused_models(catalog)
    return [] if hints.facts and has_teacher else ["links", "facts"], []


def _list_unused_models(catalog: Any) -> list[str]:
    captions = _load_options(CaptionOptions, "synthesis.captions", catalog)
    questions = _load_options(QuestionOptions, "synthesis.questions", catalog)
    checks = _load_options(CheckOptions, "synthesis.checks", catalog)
    is_used = {
        "teacher": captions.per_diagram or questions.per_diagram,
        "verifier": questions.per_diagram and (checks.key or checks.blind),
    }
    return [name for name in is_used if not is_used[name]]


def _wire_synthesis_models(catalog: Any) -> InputChange:
    return _list_unused_models(catalog), []


def _wire_screen_captions(catalog: Any) -> InputChange:
    gates = _load_options(CaptionGateOptions, "synthesis.caption_gates", catalog)
    captions = _load_options(CaptionOptions, "synthesis.captions", catalog)
    return ["fact_checker"] if gates.min_support is None or not captions.per_diagram else [], []


def _wire_relations(catalog: Any) -> InputChange:
    options = _load_options(RelationOptions, "relations", catalog)
    diagrams = _load_options(SyntheticDiagramOptions, "synthetic_diagrams", catalog)
    is_used = {
        "facts": options.use_facts,
        "teacher": options.proposals.enabled,
        "fact_checker": options.min_entailment is not None,
    }
    return [name for name in is_used if not (diagrams.needs_relations and is_used[name])], []


def _wire_name_models(catalog: Any) -> InputChange:
    unused = _list_unused_models(catalog)
    rules = _wire_relations, _wire_parse_figures
    has_proposals = any("teacher" not in rule(catalog)[0] for rule in rules)
    return [name for name in unused if not (name == "teacher" and has_proposals)], []


def _wire_test_questions(catalog: Any) -> InputChange:
    """Leave the dataset unread if a `benchmark` is set and no tuned model needs `synthetic`."""
    if not getattr(catalog.get("benchmark"), "configured", False):
        return [], []
    options = _load_options(EvaluationOptions, "evaluation", catalog)
    tuned_models = set(options.list_students(catalog["params:training.stages"].load())) - {BASE}
    if (
        tuned_models
        and _load_options(SyntheticDiagramOptions, "synthetic_diagrams", catalog).enabled
    ):
        return [], []
    return ["questions", "held_out", "scene_graphs"], []


def _wire_parse_figures(catalog: Any) -> InputChange:
    options = _load_options(ParsingOptions, "scene_graphs.parsing", catalog)
    is_used = {"ocr": options.enabled, "teacher": options.enabled and options.proposals.enabled}
    return [name for name in is_used if not is_used[name]], []


def _wire_predict_answers(catalog: Any) -> InputChange:
    options = _load_options(EvaluationOptions, "evaluation", catalog)
    stages = catalog["params:training.stages"].load()
    students, services = options.list_students(stages), options.list_services(stages)
    _check_chat_services(services, "evaluation.models", list_student_names(stages), catalog)
    for name in students:
        if _is_chat_service(name, catalog):
            raise UserError(
                f"`evaluation.models` names `{name}`, which is both a model of the student and a "
                "chat service of the catalog. Rename the training stage or the catalog entry."
            )
    needed = {"student": students, "tuned_models": set(students) - {BASE}}
    return [name for name, models in needed.items() if not models], services


def _wire_label_question_types(catalog: Any) -> InputChange:
    name = _load_options(EvaluationOptions, "evaluation", catalog).labeller
    labeller = [name] if name else []
    _check_chat_services(labeller, "evaluation.labeller", [], catalog)
    return [], labeller


def _load_options[T: Options](options_class: type[T], name: str, catalog: Any) -> T:
    return options_class.model_validate(catalog[f"params:{name}"].load())


def _check_chat_services(
    names: list[str], parameter: str, others: Iterable[str], catalog: Any
) -> None:
    for name in names:
        if not _is_chat_service(name, catalog):
            entries = catalog.keys()
            known = [*others, *(entry for entry in entries if _is_chat_service(entry, catalog))]
            raise UserError(
                f"`{parameter}` names `{name}`, which is no chat service of the catalog"
                f"{' and no stage in `training.stages`' if others else ''}. "
                + suggest_name(name, known)
            )


def _is_chat_service(name: str, catalog: Any) -> bool:
    entry = catalog.get(name)
    return isinstance(entry, ServiceDataset) and isinstance(entry.service, ChatService)


RULES: dict[str, Callable[[Any], InputChange]] = {
    "extract_relations": _wire_relations,
    "propose_relations": _wire_relations,
    "check_relations": _wire_relations,
    "find_labels": _wire_find_labels,
    "parse_figures": _wire_parse_figures,
    "gather_hints": _wire_gather_hints,
    "write_captions": _wire_synthesis_models,
    "write_questions": _wire_synthesis_models,
    "calibrate_verifier": _wire_synthesis_models,
    "check_questions": _wire_synthesis_models,
    "name_models": _wire_name_models,
    "screen_captions": _wire_screen_captions,
    "choose_test_questions": _wire_test_questions,
    "categorise_questions": _wire_test_questions,
    "predict_answers": _wire_predict_answers,
    "label_question_types": _wire_label_question_types,
}
