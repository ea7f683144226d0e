"""A `vllm serve` child process on loopback."""

import logging
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from scigram.core.errors import UserError
from scigram.core.supervised_process import start_supervised_process
from scigram.services.serving.endpoint import Endpoint, Retries
from scigram.services.web import RESUME_HINT, UnavailableError

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"
LOG_LINES = 25
ENVIRONMENT = {
    "VLLM_HOST_IP": HOST,  # for the sockets between vLLM's own processes
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


class VllmServer:
    def __init__(
        self, command: Sequence[str], log: Path, retries: Retries, concurrency: int
    ) -> None:
        self.command = list(command)
        self.log = log
        self._port = _find_free_port()
        self._key = secrets.token_urlsafe()  # denies access to the machine's other users
        url = f"http://{HOST}:{self._port}/v1"
        self.endpoint = Endpoint(url, self._key, retries, concurrency, self._require_alive)
        self._resources = ExitStack()
        self._process: subprocess.Popen | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start_process(self, timeout: float) -> None:
        """Start the process, and wait up to `timeout` seconds until it responds."""
        logger.info("Starting vLLM, which takes minutes. Its log is %s", self.log)
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as resources:
            resources.enter_context(closing(self.endpoint))
            self._process = resources.enter_context(
                start_supervised_process(
                    [*self.command, "--host", HOST, "--port", str(self._port)],
                    env=self._build_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=resources.enter_context(self.log.open("wb")),
                    stderr=subprocess.STDOUT,
                )
            )
            self._wait_until_ready(timeout)
            self._resources = resources.pop_all()

    def stop_process(self) -> None:
        self._resources.close()

    def _build_environment(self) -> dict[str, str]:
        # vLLM compiles kernels with tools that are installed beside it.
        path = os.pathsep.join([str(Path(self.command[0]).parent), *os.get_exec_path()])
        return {**os.environ, **ENVIRONMENT, "VLLM_API_KEY": self._key, "PATH": path}

    def _wait_until_ready(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            self._require_alive()
            with suppress(UnavailableError):
                if self.endpoint.get_status() == 200:
                    return
            time.sleep(0.2)
        raise self._build_error(f"was not ready after {timeout:g} s", "Raise `start_timeout`.")

    def _require_alive(self) -> None:
        if self._process and not self.is_running:
            raise self._build_error(
                f"stopped with exit code {self._process.returncode}",
                "It needs a GPU with enough memory for the model: free the GPU, lower "
                "`max_model_len` or `gpu_memory_utilization` under `arguments` in the catalog, "
                "or choose a smaller model.",
            )

    def _build_error(self, problem: str, fix: str) -> UserError:
        lines = self.log.read_text(errors="replace").replace(self._key, "[key]").splitlines()
        # The cause is often in a worker's traceback, well above the server's own.
        causes = [line for line in lines[:-LOG_LINES] if "Error: " in line][:3]
        log_excerpt = "\n".join(line[:400] for line in [*causes, *lines[-LOG_LINES:]])
        return UserError(
            f"vLLM {problem}. From its log, {self.log}:\n\n{log_excerpt}\n\n{fix} {RESUME_HINT}"
        )


def _find_free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]
