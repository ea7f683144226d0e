"""The catalog entry for the chat styles of questions and answers."""

from typing import Any

import yaml
from pydantic import ValidationError

from scigram.core.errors import UserError, format_validation_error
from scigram.core.limits import check_yaml_depth
from scigram.datasets.services import PromptDataset
from scigram.questions.styles import AnswerStyles


class AnswerStylesDataset(PromptDataset):
    """A YAML file of templates, such as conf/base/prompts/answer_styles.yml."""

    def load(self) -> Any:
        text, path = self.read_template(), self._filepath
        try:
            check_yaml_depth(text, path)
            return AnswerStyles.model_validate(yaml.safe_load(text))
        except yaml.YAMLError as error:
            raise UserError(f"Cannot parse {path}: invalid YAML ({error}). Fix it.") from error
        except ValidationError as error:
            problem = error.errors()[0]
            message = (
                format_validation_error(error, AnswerStyles) if problem["loc"] else problem["msg"]
            )
            raise UserError(f"{path}: {message}") from error
