"""A chat or vision-language model behind any OpenAI-compatible endpoint."""

import logging
import os
import re
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from scigram.core.errors import UserError
from scigram.services.serving.client import ChatClient
from scigram.services.serving.endpoint import Endpoint, build_key_error
from scigram.services.web import UnavailableError

logger = logging.getLogger(__name__)


def _validate_url(url: str) -> str:
    """Return the normalized `url`. Raise UserError, as pydantic's error would quote an API key."""
    if not re.fullmatch(r"https?://[^\s@?#/]+(/[^\s?#]*)?", url):
        raise UserError(
            "`base_url` and `replicas` must look like https://host/v1, with no password or query. "
            "A key belongs in the environment variable that `api_key_variable` names."
        )
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_validate_url)]


class ServedChat(ChatClient):
    is_distributable = False  # the servers do the work, and `replicas` adds more of them

    base_url: BaseUrl  # up to and including /v1
    replicas: list[BaseUrl] = Field(default_factory=list, exclude=True)  # with the same weights
    api_key_variable: str | None = Field(None, exclude=True)  # null sends no key
    revision: str | None = None  # identifies the weights, so that the URL may change

    @field_validator("api_key_variable")
    @classmethod
    def _validate_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise UserError(
                "`api_key_variable` takes the name of an environment variable in capitals, "
                "such as OPENAI_API_KEY, and never the key itself."
            )
        return name

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"base_url": None} if self.revision else {})

    def check_available(self) -> None:
        self._find_reachable_endpoints()

    def get_large_model_id(self) -> None:
        return None

    def get_endpoints(self) -> list[Endpoint]:
        # A single server is retried when it is unreachable, as there is no replica to use.
        return self._find_reachable_endpoints() if self.replicas else self.engine

    @cached_property
    def engine(self) -> list[Endpoint]:
        urls = dict.fromkeys([self.base_url, *self.replicas])
        return [Endpoint(url, self._read_api_key(), self.retries, self.concurrency) for url in urls]

    def _find_reachable_endpoints(self) -> list[Endpoint]:
        unreachable: dict[Endpoint, str] = {}
        for server in self.engine:
            try:
                if server.get_status() == 401:  # a valid key may get 403 for listing models
                    raise build_key_error(server.url, 401)
            except UnavailableError as failure:
                unreachable[server] = f"{server.url} ({failure.reason})"
        if len(unreachable) == len(self.engine):
            raise UserError(
                f"Cannot reach {', '.join(unreachable.values())}. Start the server, or fix "
                f"`base_url` in the catalog entry of {self.model}."
            )
        if unreachable:
            logger.warning(
                "Cannot reach %s; continuing with the other servers",
                ", ".join(unreachable.values()),
            )
        return [server for server in self.engine if server not in unreachable]

    def _read_api_key(self) -> str | None:
        if self.api_key_variable is None:
            return None
        key = os.environ.get(self.api_key_variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise UserError(
                f"{self.base_url} needs a key, but the environment variable "
                f"{self.api_key_variable} is unset or holds none. Export it and run again."
            )
        return key
