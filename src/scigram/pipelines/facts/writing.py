"""Build one request for each combination, and bound the cost of the requests."""

import logging
from collections.abc import Iterator

import pandas as pd

from scigram.pipelines.facts.options import WritingOptions
from scigram.protocols.models import ChatModel, ChatRequest, Prompt

logger = logging.getLogger(__name__)

# Exactly one sentence: a full stop is allowed inside it only as a decimal point.
FACT_LINE = r'\{"fact": "[A-Z0-9]([^"\\\n.]|\.[0-9])+\."\}'


def write_facts(
    combinations: pd.DataFrame, prompt: Prompt, writer: ChatModel, options: WritingOptions
) -> pd.DataFrame:
    """Return the writer's response to each combination of terms."""
    requests = list(build_fact_requests(combinations, prompt, options))
    logger.info(
        "{requests:,} requests for facts can cost at most {max_output_tokens:,} tokens of output "
        "and {max_prompt_tokens:,} of prompts".format(**_compute_cost_bounds(requests, options))
    )
    responses = writer.generate(requests, "Writing facts")
    return combinations[["combination_id"]].assign(
        reply=[response.text for response in responses],
        finished=[response.finished for response in responses],
        tokens=[response.tokens for response in responses],
    )


def estimate_cost(
    combinations: pd.DataFrame, prompt: Prompt, options: WritingOptions
) -> dict[str, int]:
    """Return the request count and upper bounds on the tokens that `write_facts` uses."""
    return _compute_cost_bounds(list(build_fact_requests(combinations, prompt, options)), options)


def _compute_cost_bounds(requests: list[ChatRequest], options: WritingOptions) -> dict[str, int]:
    """Return upper bounds that need no tokenizer, since a prompt token is at least one byte."""
    return {
        "requests": len(requests),
        "facts_asked": len(requests) * options.facts_per_request,
        "max_output_tokens": len(requests) * options.sampling.max_tokens,
        "max_prompt_tokens": sum(len(request.prompt.encode()) for request in requests),
    }


def build_fact_requests(
    combinations: pd.DataFrame, prompt: Prompt, options: WritingOptions
) -> Iterator[ChatRequest]:
    """Yield a request for each combination.

    Requests contain no row id, so editing one lesson keeps the other lessons' journal entries
    valid.
    """
    regex = rf"{FACT_LINE}(\n{FACT_LINE}){{{options.facts_per_request - 1}}}"
    for row in combinations.itertuples():
        text = prompt.fill(
            terms=list(row.terms),
            title=row.title,
            passage=row.passage if options.show_passage else None,
            count=options.facts_per_request,
            words=options.words,
        )
        yield ChatRequest(text, options.sampling, regex=regex if options.constrain else None)
