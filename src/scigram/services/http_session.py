"""An HTTP session with a timeout on the whole request. That of `requests` applies to each read."""

from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any

import requests

CONNECT_TIMEOUT = 10


class TimeoutSession(requests.Session):
    def __init__(self, user_agent: str | None = None) -> None:
        super().__init__()
        if user_agent:
            self.headers["User-Agent"] = user_agent

    def request(self, *arguments: Any, timeout: Any = None, **options: Any) -> requests.Response:
        """Return the response, or raise `requests.Timeout` after `timeout` seconds in total."""
        result = Future[requests.Response]()
        responses: list[requests.Response] = []
        options |= {
            "timeout": (CONNECT_TIMEOUT, timeout),
            "hooks": {"response": lambda response, **_: responses.append(response)},
        }

        def send_request() -> None:
            try:
                result.set_result(requests.Session.request(self, *arguments, **options))
            except Exception as error:
                result.set_exception(error)

        Thread(target=send_request, daemon=True).start()
        try:
            return result.result(timeout)
        except TimeoutError:
            with suppress(IndexError, ValueError, RuntimeError, OSError):  # no body is being read
                responses[-1].raw.shutdown()
            raise requests.Timeout from None
