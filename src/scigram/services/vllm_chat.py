"""A chat or vision-language model on a vLLM server that the catalog entry starts and stops."""

import json
import os
import platform
import shutil
import sysconfig
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.services.pretrained import PretrainedService
from scigram.services.serving.client import ChatClient
from scigram.services.serving.endpoint import Endpoint
from scigram.services.serving.vllm_server import VllmServer

LOG_FILE = "02_intermediate/vllm.log"
DEFAULT_ARGUMENTS = {
    # A model's own defaults would override the options: Qwen2-VL's make every sample the same.
    "generation_config": "vllm",
    # The in-process engine's grammars. With free whitespace a response can pad itself to the limit.
    "structured_outputs_config": {"backend": "guidance", "disable_any_whitespace": True},
    "disable_uvicorn_access_log": True,
}
RESERVED_ARGUMENTS = {
    "host",
    "port",
    "uds",
    "api_key",
    "model",
    "served_model_name",
    "revision",
    "dtype",
}
# These fit a model to a machine's resources, and are not part of journal keys.
CAPACITY_ARGUMENTS = {
    *("gpu_memory_utilization", "max_model_len", "max_num_seqs", "max_num_batched_tokens"),
    *("tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size"),
    *("enforce_eager", "cpu_offload_gb", "mm_processor_cache_gb", "download_dir"),
}

# vLLM takes nearly all of a GPU, so there is one server at most. Equal entries share it.
_servers: dict[str, VllmServer] = {}


class VllmChat(ChatClient, PretrainedService):
    arguments: dict[str, Any] = Field(default_factory=dict)  # those of `vllm serve`
    prefill: bool = True
    concurrency: int = Field(128, gt=0, exclude=True)
    device: Literal["auto"] = Field("auto", exclude=True)  # vLLM obeys CUDA_VISIBLE_DEVICES
    executable: str = Field("vllm", exclude=True)  # a path, if vLLM has an environment of its own
    start_timeout: float = Field(3600, gt=0, exclude=True)  # seconds, with the first download

    @field_validator("arguments")
    @classmethod
    def _normalize_arguments(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        normalized = {
            name.lstrip("-").replace("-", "_"): value for name, value in arguments.items()
        }
        if reserved := sorted(RESERVED_ARGUMENTS & normalized.keys()):
            raise UserError(
                f"Take {', '.join(reserved)} out of vLLM's `arguments` in the catalog. The server "
                "is private to the run, and `model`, `revision` and `dtype` are keys of the entry."
            )
        return normalized

    def identity(self) -> dict[str, Any]:
        arguments = {
            name: self.arguments[name]
            for name in sorted(self.arguments.keys() - CAPACITY_ARGUMENTS)
        }
        limits = arguments.get("limit_mm_per_prompt")
        if isinstance(limits, dict) and limits.get("image"):  # a higher limit changes no response
            arguments["limit_mm_per_prompt"] = limits | {"image": 1}
        return super().identity() | {"arguments": arguments}

    def check_available(self) -> None:
        self._find_executable()

    def get_large_model_id(self) -> str:
        return compute_digest(self.model, self.revision, self.dtype, sorted(self.arguments.items()))

    def get_endpoints(self) -> list[Endpoint]:
        server = _servers.get(self.get_large_model_id())
        if server is None or not server.is_running:
            while _servers:
                _servers.popitem()[1].stop_process()
            log = self.data_root / LOG_FILE
            if self.ray:  # every worker has a server
                log = log.with_stem(f"vllm-{platform.node()}-{os.getpid()}")
            server = VllmServer(self.build_command(), log, self.retries, self.concurrency)
            server.start_process(self.start_timeout)
            _servers[self.get_large_model_id()] = server
        return [server.endpoint]

    def release(self) -> None:
        super().release()
        if server := _servers.pop(self.get_large_model_id(), None):
            server.stop_process()

    def build_command(self) -> list[str]:
        """Return the `vllm serve` command line, without the host and port."""
        pinned = None if Path(self.model).is_dir() else self.commit
        arguments = DEFAULT_ARGUMENTS | self.arguments | {"revision": pinned, "dtype": self.dtype}
        flags = [word for name, value in arguments.items() for word in _format_flag(name, value)]
        return [self._find_executable(), "serve", self.model, *flags]

    def _find_executable(self) -> str:
        search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        if executable := shutil.which(Path(self.executable).expanduser(), path=search_path):
            return str(executable)
        raise UserError(
            f"{self.model} is set to run on vLLM, but `{self.executable}` is not installed. On a "
            "machine with a GPU, run `pip install -e '.[vllm]'` in the project's environment, or "
            "set `executable` in the catalog entry to the path of `vllm`."
        )


def _format_flag(name: str, value: Any) -> list[str]:
    name = name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    values = value if isinstance(value, list) else [value]
    return [f"--{name}", *(item if isinstance(item, str) else json.dumps(item) for item in values)]
