"""Helpers of the evaluation tests."""

import re

from project import ROOT

from scigram.datasets import AnswerStylesDataset
from scigram.pipelines.evaluation.questions import categorise_questions
from scigram.pipelines.synthesis.splitting import choose_test_questions
from scigram.protocols.models import ChatResponse
from scigram.questions.sources import COLUMNS
from scigram.services.chat import ChatService
from scigram.services.prompt import PromptTemplate

STYLES_PATH = ROOT / "conf/base/prompts/answer_styles.yml"
STYLES = AnswerStylesDataset(str(STYLES_PATH)).load()
JSON_PROMPT = PromptTemplate(
    ROOT / "conf/base/prompts/answer.txt",
    ["question", "options", "context", "has_image"],
    {"level": "school", "field": "science"},
)


def prepare_questions(table):
    """Return a reader's `table` as evaluation receives it: shuffled and categorised."""
    stored = table.reindex(columns=list(COLUMNS)).astype(COLUMNS)
    return categorise_questions(choose_test_questions(None, None, stored, 0), stored)


def parse_prompt_options(prompt):
    if "\n(A) " in prompt:
        return re.findall(r"(?m)^\([A-I]\) (.*)", prompt)
    label = r"[A-I]\. " if prompt.startswith("Question: ") else r"[a-i]\) "
    return re.findall(rf"(?ms)^{label}(.*?)\n(?={label}|Reply with|Answer with the letter)", prompt)


class LongestOption(ChatService):
    def generate_responses(self, requests):
        yield {
            key: ChatResponse(
                f"The answer is {max(parse_prompt_options(request.prompt), key=len)}.", True, 5
            )
            for key, request in requests.items()
        }

    def score_choices(self, requests):
        yield {
            key: [
                len(option) + index / 10
                for index, option in enumerate(parse_prompt_options(request.prompt))
            ]
            for key, request in requests.items()
        }
