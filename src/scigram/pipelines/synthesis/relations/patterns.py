"""The relations that the patterns of `en.yml` find in one sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from scigram.pipelines.synthesis.relations.drafts import Draft
from scigram.pipelines.synthesis.relations.lexicon import load_lexicon
from scigram.pipelines.synthesis.relations.outlines import NounPhrase, Outline, build_outline
from scigram.protocols.models import Token

_ITEM = re.compile(r"#(\d+)(?: of #(\d+))?")
_PERCENTAGE = re.compile(r"(\S+) (?:%|percent)")


def match_patterns(tokens: list[Token]) -> Iterator[Draft]:
    """Yield the relations in a tagged sentence, with a `rejected` reason if they are doubtful."""
    lexicon, outline = load_lexicon(), build_outline(tokens)
    is_hedged = any(token.text.lower().replace("’", "'") in lexicon.hedges for token in tokens)
    is_hedged |= any(token.text == "?" for token in tokens)
    for kind, pattern in lexicon.patterns:
        for match in pattern.finditer(outline.text):
            for draft in _expand_match(kind, match, outline):
                yield draft._replace(rejected="not_asserted") if is_hedged else draft


def _expand_match(kind: str, match: re.Match[str], outline: Outline) -> Iterator[Draft]:
    """Yield a relation for each pair of noun phrases that `match` relates."""
    lexicon, groups = load_lexicon(), match.groupdict()
    items = {name: _list_items(text, outline) for name, text in groups.items()}
    if "name" in groups:
        actor = items["name"][0]
        if actor.name.istitle() and (not actor.article or actor.name != actor.label):  # a person
            yield Draft(kind, actor.name, "", "", _parse_number(groups["value"]))
        return
    subject = next(filter(None, items.values()))[0]  # the first in the sentence
    is_dependent = kind != "kind_of" and not lexicon.partial_words.isdisjoint(subject.words)
    is_ambiguous = any(map(_has_shared_head, items.values()))
    is_dependent |= not lexicon.dependent_words.isdisjoint(subject.words)
    predicate = groups.get("verb", lexicon.predicates[kind])
    if "mover" in groups:
        predicate = subject.label
    for source, target, value in _list_arguments(groups, items, outline):
        reason = "ambiguous_list" if is_ambiguous else None
        is_relative = target.is_comparative and kind in ("acts_on", "causes", "kind_of")
        if (
            is_dependent
            or is_relative
            or lexicon.dependent_words.intersection(source.words + target.words)
        ):
            reason = "not_self_contained"
        forms = lexicon.verbs.get(predicate, [predicate, predicate])
        draft = Draft(kind, source.label, forms[source.is_plural], target.label, value, reason)
        if "series" in groups:
            stages = groups.get("stages", lexicon.series_noun)
            statement = lexicon.series_statement.format(stages=stages, **draft._asdict())
            draft = draft._replace(statement=statement)
        yield draft


def _list_arguments(
    groups: dict[str, str], items: dict[str, list[NounPhrase]], outline: Outline
) -> list[tuple[NounPhrase, NounPhrase, float | None]]:
    """Return the source, target and value of each relation in the named `groups` of a match."""
    if "series" in groups:
        return [(source, target, None) for source, target in pairwise(items["series"])]
    if "shares" in groups:
        values = map(_parse_number, _PERCENTAGE.findall(groups["shares"]))
        shares = zip(items["shares"], values, strict=True)
        return [(source, items["target"][0], value) for source, value in shares]
    categories = [
        item
        for item in items.get("category", [])
        if item.article in ("a ", "an ") or (not item.article and item.is_plural)
    ]
    value = _parse_number(groups["value"]) if "value" in groups else None
    return [(*pair, value) for pair in product(items["source"], items.get("target", categories))]


def _list_items(text: str, outline: Outline) -> list[NounPhrase]:
    """Return the noun phrases in a part of an outline, each joined with its "of" phrase."""
    items = []
    for head_index, complement_index in _ITEM.findall(text):
        item = outline.phrases[int(head_index)]
        if complement_index:
            complement = outline.phrases[int(complement_index)]
            label = f"{item.label} of {complement.article}{complement.label}"
            item = replace(item, words=item.words + complement.words, label=label)
        items.append(item)
    return items


def _has_shared_head(items: list[NounPhrase]) -> bool:
    """Return True for a list like "plant and animal cells", or "ions of sodium and calcium"."""
    if len(items) < 2:
        return False
    *others, last = items
    if any(" of " in item.label for item in others):
        return " of " not in last.label
    has_bare_word = any(
        not (item.article or item.is_plural or " " in item.label) for item in others
    )
    return has_bare_word and last.is_plural and " " in last.label


def _parse_number(text: str) -> float:
    """Return the value of a percentage or a year. A comma is a decimal separator."""
    return float(re.findall(r"\d+(?:\.\d+)?", text.replace(",", "."))[0])
