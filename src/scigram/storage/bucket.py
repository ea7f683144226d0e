"""The objects under an s3:// URL, named by their paths in a `data_root`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import fsspec

from scigram.core.errors import UserError
from scigram.core.files import write_atomically

MAX_TRANSFERS = 16
RETRY_DELAYS = (0.1, 0.4, 1.6)  # seconds before each retry of a conditional write


class Bucket:
    """The endpoint URL and the credentials come from the AWS_* variables or ~/.aws."""

    def __init__(self, url: str) -> None:
        if not find_spec("s3fs"):
            raise UserError(f"{url} needs the s3 extra. Run `pip install -e '.[s3]'`.")
        self.url = url
        self._fs = fsspec.filesystem("s3", use_listings_cache=False, skip_instance_cache=True)

    def list_directory(self, directory: str) -> dict[str, str | None]:
        """Return the ETag of each object in `directory`, and None for each subdirectory."""
        with self.translate_errors():
            try:
                entries = self._fs.ls(f"{self.url}/{directory}", detail=True)
            except FileNotFoundError:
                return {}
        return {entry["name"].rpartition("/")[2]: entry.get("ETag") for entry in entries}

    def get_etag(self, name: str) -> str | None:
        """Return the object's ETag, or None if it does not exist."""
        with self.translate_errors():
            try:
                return self.call_api("head_object", name)["ETag"]
            except FileNotFoundError:
                return None

    def download_file(self, name: str, target: Path) -> bool:
        """Download the object to `target`. Return False if it does not exist."""
        with self.translate_errors():
            try:
                with write_atomically(target) as stage:
                    self._fs.get_file(f"{self.url}/{name}", str(stage))
            except FileNotFoundError:
                return False
        return True

    def upload_file(self, source: Path, name: str, mode: str = "overwrite") -> None:
        """Upload `source` atomically. With mode `create`, the object must not exist yet."""
        with self.translate_errors():
            self._fs.put_file(str(source), f"{self.url}/{name}", mode=mode)

    def delete_object(self, name: str) -> None:
        with self.translate_errors():
            self._fs.rm_file(f"{self.url}/{name}")

    def call_api(self, operation: str, name: str, **arguments: Any) -> dict[str, Any]:
        """Return the response to an S3 API operation that fsspec does not expose."""
        bucket, key, _ = self._fs.split_path(f"{self.url}/{name}")
        return self._fs.call_s3(operation, Bucket=bucket, Key=key, **arguments)

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (OSError, BotoCoreError, ClientError) as error:
            raise UserError(
                f"Cannot use {self.url}: {str(error).rstrip('.')}. Check that the bucket exists, "
                "and check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL."
            ) from error


def transfer_in_parallel[Item, Result](
    transfer: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    iterator = iter(items)
    with ThreadPoolExecutor(MAX_TRANSFERS) as pool:
        while chunk := list(islice(iterator, 64 * MAX_TRANSFERS)):  # each future takes over 1 kB
            yield from pool.map(transfer, chunk)
