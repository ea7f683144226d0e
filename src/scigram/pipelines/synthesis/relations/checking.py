"""The gates of relations: their labels must name things, and their sentences must entail them."""

import re
from typing import Any

import pandas as pd

from scigram.core.tables import iterate_records
from scigram.gates import kept, reject
from scigram.pipelines.synthesis.relations.lexicon import load_lexicon
from scigram.pipelines.synthesis.relations.options import RelationOptions
from scigram.protocols.models import FactChecker
from scigram.text.plurals import list_singular_forms
from scigram.text.stems import extract_content_stems

MAX_LABEL_LENGTH = 32
MAX_PREDICATE_LENGTH = 20
_PLAIN_LABEL = re.compile(r"\w[\w '’.-]*\w")

Stems = frozenset[str]


def check_relations(
    drafts: pd.DataFrame,
    proposed: pd.DataFrame,
    terms: pd.DataFrame,
    key_terms: pd.DataFrame,
    checker: FactChecker,
    options: RelationOptions,
) -> pd.DataFrame:
    """Return all relations, with the `entailment` score of each that passes the other gates."""
    relations = pd.concat([drafts, proposed], ignore_index=True)
    term_stems = set(map(extract_content_stems, [*kept(terms)["term"], *key_terms["term"]]))
    faults = pd.Series(
        [_find_label_fault(row, term_stems) for row in iterate_records(relations)], dtype="str"
    )
    relations["rejected"] = relations["rejected"].fillna(faults)
    relations["statement"] = pd.Series(
        map(_format_statement, iterate_records(relations)), dtype="str"
    )
    relations["entailment"] = float("nan")
    unchecked = kept(relations).query("kind != 'cell'")  # cells are copied, not interpreted
    if options.min_entailment is not None and len(unchecked):
        pairs = list(zip(unchecked["sentence"], unchecked["statement"], strict=True))
        relations.loc[unchecked.index, "entailment"] = checker.support(pairs)
        relations = reject(
            relations, {"unsupported": relations["entailment"] < options.min_entailment}
        )
    relations = reject(relations, {"repeated": _find_duplicates(relations)})
    return relations.reset_index(names="relation_id")


def _find_label_fault(relation: dict[str, Any], term_stems: set[Stems]) -> str | None:
    """Return why the labels of `relation` would make a poor diagram, or None."""
    kind, source, target = relation["kind"], relation["source"], relation["target"]
    labels = [source] if kind == "date" else [source, target]
    max_predicate_length = MAX_LABEL_LENGTH if kind == "cell" else MAX_PREDICATE_LENGTH
    if (
        max(map(len, labels)) > MAX_LABEL_LENGTH
        or len(relation["predicate"]) > max_predicate_length
    ):
        return "too_long"
    if kind == "cell":
        return None
    if not all(map(_PLAIN_LABEL.fullmatch, labels)):
        return "malformed"
    source_stems, target_stems = extract_content_stems(source), extract_content_stems(target)
    if source_stems == target_stems or (kind == "includes" and target_stems < source_stems):
        return "circular"
    if kind != "date" and any(_is_vague(label, term_stems) for label in labels):
        return "vague_label"
    return None


def _is_vague(label: str, term_stems: set[Stems]) -> bool:
    """Return True if `label` names nothing. One with a generic head or "of" must be a term."""
    phrase, preposition, _ = label.partition(" of ")
    head = phrase.lower().rpartition(" ")[2]
    is_term = extract_content_stems(phrase) in term_stems
    head_forms = {head, *list_singular_forms(head)}
    if head_forms & load_lexicon().vague_nouns:
        return True
    if head_forms & load_lexicon().generic_nouns:
        return " " not in phrase or not is_term
    return bool(preposition) and not is_term


def _format_statement(relation: dict[str, Any]) -> str:
    """Return the sentence that states `relation`; empty for a cell or a rejected relation."""
    template = load_lexicon().statements.get(relation["kind"], "")
    text = "" if relation["rejected"] else relation["statement"] or template.format(**relation)
    return text[:1].upper() + text[1:]


def _find_duplicates(relations: pd.DataFrame) -> pd.Series:
    """Return True for each kept relation that an earlier one of its topic also states."""
    keys = kept(relations)[["topic_id", "kind", "source", "predicate", "target", "value", "text"]]
    keys = keys.assign(
        **{name: keys[name].map(extract_content_stems) for name in ("source", "target")}
    )
    return keys.query("kind != 'cell'").duplicated().reindex(relations.index, fill_value=False)
