"""The relations that a strong teacher proposes for each topic. The gates then confirm them."""

from collections.abc import Iterator
from typing import Any, get_args

import pandas as pd
from pydantic import BaseModel, ValidationError

from scigram.pipelines.synthesis.relations.drafts import Draft, build_drafts_table
from scigram.pipelines.synthesis.relations.lexicon import load_lexicon
from scigram.pipelines.synthesis.relations.options import RelationOptions, SyntheticDiagramOptions
from scigram.protocols.models import ChatModel, ChatRequest, Prompt
from scigram.scene_graphs.content.relation import RelationKind
from scigram.text.stems import extract_content_stems, split_words

KINDS = [kind for kind in get_args(RelationKind) if kind != "cell"]


class ProposedRelation(BaseModel):
    quote: str
    kind: str
    source: str
    predicate: str
    target: str
    value: float | None


class Proposal(BaseModel):
    relations: list[ProposedRelation]


def propose_relations(
    topics: pd.DataFrame,
    sentences: pd.DataFrame,
    teacher: ChatModel,
    prompt: Prompt,
    options: RelationOptions,
    diagram_options: SyntheticDiagramOptions,
) -> pd.DataFrame:
    """Return the teacher's draft relations, each with the sentence of the book that it quotes."""
    settings = options.proposals
    if not (settings.enabled and diagram_options.needs_relations):
        return build_drafts_table([])
    titles = dict(zip(topics["topic_id"], topics["title"], strict=True))
    passages = list(
        _split_topics(sentences[sentences["topic_id"].isin(titles)], settings.max_words)
    )
    schema = _build_schema(settings.max_relations)
    requests = []
    for topic_id, texts in passages:
        text = prompt.fill(
            title=titles[topic_id], passage=" ".join(texts), count=settings.max_relations
        )
        requests.append(ChatRequest(text, settings.sampling, schema=schema))
    responses = teacher.generate(requests, "Proposing relations")
    return build_drafts_table(
        draft._replace(topic_id=topic_id, origin="teacher")
        for (topic_id, texts), response in zip(passages, responses, strict=True)
        for draft in _parse_response(response.text, response.finished, texts)
    )


def _split_topics(sentences: pd.DataFrame, max_words: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the sentences of each topic, in passages of about `max_words` words."""
    for topic_id, texts in sentences[~sentences["is_title"]].groupby("topic_id")["text"]:
        for _, passage in texts.groupby(texts.str.count(r"\S+").cumsum() // max_words):
            yield topic_id, passage.tolist()


def _build_schema(max_relations: int) -> dict[str, Any]:
    """Return the JSON Schema of a `Proposal`, without references, which some servers refuse."""
    relation = ProposedRelation.model_json_schema()
    relation["additionalProperties"] = False
    relation["properties"]["kind"]["enum"] = KINDS
    relations = {"type": "array", "items": relation, "maxItems": max_relations}
    return {
        "type": "object",
        "properties": {"relations": relations},
        "required": ["relations"],
        "additionalProperties": False,
    }


def _parse_response(text: str, is_finished: bool, sentences: list[str]) -> Iterator[Draft]:
    """Yield each relation of a response, or one rejected row if it is not valid JSON."""
    try:
        proposal = Proposal.model_validate_json(text)
    except ValidationError:
        yield Draft("", "", "", "", rejected="malformed" if is_finished else "cut_off", text=text)
        return
    for relation in proposal.relations:
        yield _confirm_quote(relation, sentences)


def _confirm_quote(relation: ProposedRelation, sentences: list[str]) -> Draft:
    """Return the draft of `relation`, rejected unless a sentence has its quote and its labels."""
    kind, quote = relation.kind, " ".join(split_words(relation.quote))
    matches = (text for text in sentences if quote and quote in " ".join(split_words(text)))
    sentence = next(matches, "")
    has_own_predicate = kind in ("acts_on", "flows_to") or kind not in KINDS
    predicate = relation.predicate if has_own_predicate else load_lexicon().predicates[kind]
    target = "" if kind == "date" else relation.target
    has_value = kind in ("quantity", "date")
    reason = None
    if kind not in KINDS or (has_value and relation.value is None):
        reason = "malformed"
    elif not sentence:
        reason = "quote_not_in_book"
    elif not extract_content_stems(f"{relation.source} {target}") <= extract_content_stems(
        sentence
    ):
        reason = "label_not_in_quote"
    value = relation.value if has_value else None
    return Draft(
        kind, relation.source, predicate, target, value, reason, sentence=sentence or relation.quote
    )
