"""Removal of secrets and local paths from values that are saved, shown or published."""

import os
import re
from pathlib import PureWindowsPath
from typing import Any

from pydantic_core import to_jsonable_python

HIDDEN = "[hidden]"
SECRET_NAME = re.compile(
    r"(key|token|secret|password|passwd|auth|authorization|credentials?|cookies?|headers"
    r"|signature)$|secret|password|api.?keys",
    re.IGNORECASE,
)
KNOWN_KEYS = re.compile(r"\b(?:(?:sk|hf|gsk|ghp|xai)[-_](?=[\w-]*[A-Z0-9])|Bearer )[\w.-]{20,}")
URL = re.compile(r"(\w+://)(?:[^/\s]*@)?([^/\s?#]*)([^\s?#]*)([?#]\S*)?")
LONG_SEGMENT = re.compile(r"[^/]{20,}")  # some gateways take their key in the path
MIN_SECRET_LENGTH = 8
URL_USER_INFO = re.compile(r"(?<=://)[^/?#]*@")
URL_SECRET_QUERY = re.compile(  # as in a presigned URL
    r"\?(?:[^#]*[&;])?[\w.-]*(?:key|token|secret|password|auth|credential|signature|sig)=.*",
    re.IGNORECASE,
)
# It extends to the end of the line, since a path may contain spaces.
LOCAL_PATH = re.compile(
    r"""(?<![^\s=("'`\[])(?:file://|/(?=\S)|~[\w.-]*[/\\]|\\\\|\.\.?[/\\]|[A-Za-z]:[/\\]).*"""
)


def has_credentials(url: str) -> bool:
    return remove_credentials(url) != url


def remove_credentials(url: str) -> str:
    """Return `url` without its user and password, and without its query if that has a secret."""
    return URL_SECRET_QUERY.sub("", URL_USER_INFO.sub("", url))


def shorten_local_path(text: str) -> str:
    """Return `text` with each local path reduced to its last component."""
    return LOCAL_PATH.sub(lambda match: PureWindowsPath(match[0]).name, text)


def redact_secrets(value: Any, name: str = "") -> Any:
    """Return `value` as JSON-compatible data, with its secrets redacted.

    A secret is detected by its key, its position in a URL or a well-known format, or by being the
    value of an environment variable with a secret's name.
    """
    json_value = to_jsonable_python(value, fallback=lambda other: type(other).__name__)
    return _redact_value(json_value, bool(SECRET_NAME.search(name)))


def _redact_value(value: Any, is_secret: bool) -> Any:
    if isinstance(value, dict):
        return {
            key: _redact_value(item, is_secret or bool(SECRET_NAME.search(key)))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_redact_value(item, is_secret) for item in value]
    if is_secret and not isinstance(value, bool | None):  # `checks.key: true` is not a secret
        return HIDDEN
    return _redact_text(value) if isinstance(value, str) else value


def _redact_text(text: str) -> str:
    for name, secret in os.environ.items():
        if SECRET_NAME.search(name) and len(secret) >= MIN_SECRET_LENGTH:
            text = text.replace(secret, HIDDEN)
    return URL.sub(_redact_url, KNOWN_KEYS.sub(HIDDEN, text))


def _redact_url(match: re.Match[str]) -> str:
    scheme, host, path, _ = match.groups()
    return scheme + host + LONG_SEGMENT.sub(HIDDEN, path)
