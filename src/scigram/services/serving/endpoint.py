"""A client of one server's /chat/completions: authentication, retries, unsupported fields."""

import logging
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import Field, ValidationError
from requests.adapters import HTTPAdapter

from scigram.core.errors import UserError
from scigram.core.options import Options
from scigram.services.http_session import CONNECT_TIMEOUT, TimeoutSession
from scigram.services.serving.completion import ABORT_REASONS, FILTERED_COMPLETION, Completion
from scigram.services.web import RESUME_HINT, UnavailableError, is_transient, parse_retry_after

logger = logging.getLogger(__name__)

Body = dict[str, Any]
MAX_BACKOFF = 60
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Fields that are dropped if the server rejects them.
OPTIONAL_FIELDS = ("structured_outputs", "response_format", "logprobs", "n", "seed")
PROBE_MESSAGES = [{"role": "user", "content": "Reply with the word OK."}]
PREFILL_FIELDS = {"continue_final_message", "add_generation_prompt"}
CONTENT_FILTER = re.compile(r'"code":\s*"content_(filter|policy_violation)"')


class Retries(Options):
    attempts: int = Field(default=8, ge=1)
    backoff: float = Field(default=1, ge=0)  # seconds; doubles with each failure
    max_wait: float = Field(default=900, ge=0)  # a longer Retry-After stops the run
    timeout: float = Field(default=600, gt=0)  # seconds for one response


@dataclass
class RequestRejectedError(Exception):
    """The server has rejected the request, and a retry would not change that."""

    status: int
    message: str


class ServerDownError(UserError):
    """Retries on this server are exhausted. Another server may still accept the request."""


class Endpoint:
    """Thread-safe. `on_failure` may raise a more specific error than the network's."""

    def __init__(
        self,
        url: str,
        key: str | None,
        retries: Retries,
        connections: int,
        on_failure: Callable[[], None] = lambda: None,
    ) -> None:
        self.url = url.rstrip("/")
        self.retries = retries
        self._key = key
        self._on_failure = on_failure
        self._session = TimeoutSession()
        self._session.auth = self._add_authorization  # unlike a header, it overrides ~/.netrc
        self._session.trust_env = urlsplit(url).hostname not in LOOPBACK  # no proxy for those
        self._session.mount(self.url, HTTPAdapter(pool_maxsize=connections))
        self._accepted_fields: set[str] = set()
        self._unsupported_fields: dict[str, object] = {}
        self._paused_until = self._last_success_time = 0.0
        self._last_successful_body: Body | None = None

    def close(self) -> None:
        self._session.close()

    def get_status(self) -> int:
        """Return the HTTP status of GET /models. Raise UnavailableError if there is no response."""
        return self._send_request("GET", "models", CONNECT_TIMEOUT).status_code

    def complete_chat(self, body: Body, stop: Event) -> Completion:
        """Return the completion of `body`, dropping the optional fields that the server rejects."""
        dropped: set[str] = set()
        while True:
            sent = _drop_fields(body, {*self._unsupported_fields, *dropped})
            try:
                completion = self._call_with_retries(sent, stop)
            except RequestRejectedError as rejection:
                rejected_fields = _find_rejected_fields(sent, rejection)
                if not rejected_fields:
                    raise self._build_rejection_error(rejection) from None
                dropped |= rejected_fields
            else:
                self._record_field_support(sent, dropped)
                return completion

    def _record_field_support(self, accepted_body: Body, dropped: set[str]) -> None:
        """Record the `dropped` fields as unsupported, unless the server accepted them before."""
        self._accepted_fields.update(accepted_body)
        for field in dropped - self._accepted_fields:
            sentinel = object()  # setdefault is atomic, so only one thread logs the warning
            if self._unsupported_fields.setdefault(field, sentinel) is sentinel:
                logger.warning("%s does not accept `%s`; continuing without it", self.url, field)

    def _call_with_retries(self, body: Body, stop: Event) -> Completion:
        failure_count, wait = 0, 0.0
        while not stop.wait(max(wait, self._paused_until - time.monotonic())):
            start_time = time.monotonic() - wait
            try:
                return self._request_completion(body)
            except UnavailableError as failure:
                self._on_failure()
                # A rate limit that lets other requests through is a queue, not an outage.
                queued = (
                    failure.reason.startswith("HTTP 429") and self._last_success_time > start_time
                )
                failure_count = 1 if queued else failure_count + 1
                wait = self._compute_retry_delay(failure, failure_count)
        raise InterruptedError("another request stopped the run")

    def _compute_retry_delay(self, failure: UnavailableError, failure_count: int) -> float:
        if failure.wait > self.retries.max_wait:
            raise ServerDownError(
                f"{self.url} asks for a pause of {failure.wait / 60:.0f} minutes "
                f"({failure.reason}). Run again after that. {RESUME_HINT}"
            ) from None
        if failure_count >= self.retries.attempts:
            raise ServerDownError(
                f"{self.url} failed {failure_count} times in a row ({failure.reason}). Check the "
                f"server, or lower `concurrency` in its catalog entry. {RESUME_HINT}"
            ) from None
        backoff = min(self.retries.backoff * 2 ** (failure_count - 1), MAX_BACKOFF)
        if time.monotonic() > self._paused_until:
            logger.warning("%s: %s; retrying", self.url, failure.reason)
        pause = failure.wait or min(backoff, self.retries.backoff)  # for every thread
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        return failure.wait + backoff * random.uniform(0.5, 1)

    def _request_completion(self, body: Body) -> Completion:
        """Return the completion of `body`. Raise UnavailableError if responses are empty.

        A model may return an empty response to one prompt, but a failing server does so for all.
        A probe request, preferably one that has succeeded before, distinguishes the two.
        """
        completion = self._post_body(body)
        if completion.has_empty_choice:
            default_probe = _drop_fields(body, PREFILL_FIELDS) | {"messages": PROBE_MESSAGES}
            if self._post_body(self._last_successful_body or default_probe).has_empty_choice:
                raise UnavailableError("empty responses")
            return self._post_body(body)  # the server may have recovered since the first attempt
        if completion.choices[0].message.content:
            self._last_successful_body = body
        return completion

    def _post_body(self, body: Body) -> Completion:
        response = self._send_request("POST", "chat/completions", self.retries.timeout, json=body)
        status = response.status_code
        if is_transient(status):
            reason = f"HTTP {status} {self._get_redacted_text(response)[:200]}".strip()
            raise UnavailableError(reason, parse_retry_after(response.headers))
        if status == 400 and CONTENT_FILTER.search(response.text):
            return FILTERED_COMPLETION  # one image that a provider filters must not stop the run
        if status != 200:
            raise RequestRejectedError(status, self._get_redacted_text(response))
        try:
            completion = Completion.model_validate_json(response.content)
        except ValidationError:
            raise UnavailableError("the response is not a chat completion") from None
        if any(choice.finish_reason in ABORT_REASONS for choice in completion.choices):
            raise UnavailableError("the server aborted the response")
        self._last_success_time = time.monotonic()
        return completion

    def _send_request(
        self, method: str, path: str, timeout: float, **content: Any
    ) -> requests.Response:
        try:
            return self._session.request(
                method, f"{self.url}/{path}", timeout=timeout, allow_redirects=False, **content
            )
        except requests.RequestException as error:  # its text may quote a header
            raise UnavailableError(type(error).__name__) from None

    def _add_authorization(self, request: Any) -> Any:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _get_redacted_text(self, response: requests.Response) -> str:
        text = response.text.replace(self._key, "[key]") if self._key else response.text
        return " ".join(text.split())

    def _build_rejection_error(self, rejection: RequestRejectedError) -> UserError:
        if rejection.status in (401, 403):
            return build_key_error(self.url, rejection.status)
        return UserError(
            f"{self.url} refuses a request (HTTP {rejection.status}): {rejection.message[:400]} "
            "Check the model's catalog entry, that the URL ends in /v1, and that the model "
            f"can take the prompt's length and any image. {RESUME_HINT}"
        )


def build_key_error(url: str, status: int) -> UserError:
    """Return an error without the server's message, which may quote part of the key."""
    return UserError(
        f"{url} refuses the key (HTTP {status}). Put a valid one in the environment variable "
        f"that `api_key_variable` names in the model's catalog entry. {RESUME_HINT}"
    )


def _find_rejected_fields(body: Body, rejection: RequestRejectedError) -> set[str]:
    """Return the optional fields that the server's error names, or else the next one to drop."""
    if "max_tokens" in body and re.search(
        r"\bmax_tokens\b.*\buse\W+max_comp", rejection.message, re.I
    ):
        return {"max_tokens"}
    present = [field for field in OPTIONAL_FIELDS if field in body]
    named = {field for field in present if re.search(rf"(?<![\w\\]){field}\b", rejection.message)}
    if rejection.status in (400, 422):
        return named or set(present[:1])
    return named if rejection.status == 403 else set()


def _drop_fields(body: Body, fields: set[str]) -> Body:
    if "logprobs" in fields:
        fields = fields | {"top_logprobs"}
    reduced_body = {field: value for field, value in body.items() if field not in fields}
    if "max_tokens" in fields:
        reduced_body["max_completion_tokens"] = body["max_tokens"]
    return reduced_body
