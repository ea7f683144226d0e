"""`python -m MODULE` in a separate process, forked from a server that has preloaded the imports.

The server runs nothing itself, so no command sees what another did. It is offline, and its
libraries have already read their environment variables.
"""

import atexit
import gc
import inspect
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONPATH = os.pathsep.join([str(ROOT / "src"), str(ROOT / "tests")])
IMPORT_TIME_PREFIXES = ("PYTHON", "HF_", "KEDRO_", "OMP_")
TIMEOUT_SECONDS = 600
PRELOADED_MODULES = [
    *("kedro.framework.cli.cli", "kedro.framework.cli.project", "matplotlib.figure", "nltk"),
    *("spacy.lang.en", "wordfreq", "hypothesis", "fakes"),
    *("scigram.runs.hooks", "scigram.readers.markdown", "scigram.trainer.loop"),
    *("scigram.scene_graphs.rendering.registry", "scigram.scene_graphs.parsing.figure"),
]
FROZEN_MODULES = ("runpy", "importlib._bootstrap", "importlib._bootstrap_external")


class ForkedProcess:
    """A running command. It leads a process group, as a shell's job does."""

    def __init__(self, command, directory, environment):
        self.command = command
        reader, writer = os.pipe()
        self.pid = _send_request(["start", command, str(directory), environment], writer)
        os.close(writer)
        self._output = os.fdopen(reader, errors="replace")

    def finish(self):
        with self._output:
            output = self._output.read()
        return subprocess.CompletedProcess(self.command, _send_request(["wait", self.pid]), output)


def _send_request(request, *files):
    socket.send_fds(_connect_server(), [json.dumps(request).encode()], files)
    return int(_connect_server().recv(32))


@cache
def _connect_server():
    client_socket, server_socket = socket.socketpair(type=socket.SOCK_STREAM)
    environment = {**os.environ, "PYTHONPATH": PYTHONPATH, "HF_HUB_OFFLINE": "1"}
    with server_socket:  # Kedro configures logging at import, from the current directory's conf/
        server = subprocess.Popen(
            [sys.executable, "-m", __name__], stdin=server_socket, cwd=ROOT, env=environment
        )
    atexit.register(lambda: (client_socket.close(), server.wait()))
    return client_socket


def _preload_modules():
    import scigram  # noqa: F401, I001 - first, as it sets variables that the libraries read
    import transformers

    from scigram.pipeline_registry import register_pipelines
    from scigram.services.tagger import tag_words

    register_pipelines()
    tag_words(["leaves", "photosynthesize"])  # reads the lexicons
    for name in ("Idefics3ForConditionalGeneration", "Idefics3Processor", "AutoProcessor"):
        getattr(transformers, name)
    for name in PRELOADED_MODULES:
        import_module(name)


def _fill_inspect_cache():
    """Speed up `inspect.stack`, which Kedro's settings call: a miss scans every loaded module."""
    inspect.stack()
    inspect.modulesbyfile.update({f"<frozen {name}>": name for name in FROZEN_MODULES})


def _serve_requests():
    """Return the command's arguments in each child. The server exits when the client closes."""
    client, running = socket.socket(fileno=0), set()
    while True:
        request, files, *_ = socket.recv_fds(client, 2**20, 1)
        if not request:
            break
        verb, *arguments = json.loads(request)
        if verb == "wait":
            pid = arguments[0]
            running.remove(pid)
            response = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        elif response := os.fork():
            running.add(response)
            os.close(files[0])
        else:
            client.close()
            return *arguments, files[0]
        client.sendall(str(response).encode())
    for pid in running:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
    os._exit(0)


def _run_command(command, directory, environment, output):
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.set_inheritable(0, True)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(TIMEOUT_SECONDS)  # so that a command that hangs fails its test
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment, HF_HUB_OFFLINE="1")
    import scigram

    runpy.run_path(scigram.__file__)  # its variables, for the command's own children
    sys.path[0], sys.argv = directory, command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)


def _exit_without_teardown(code):
    """Exit as Python does, but without the teardown of thousands of modules."""
    if isinstance(code, int):
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(code)
    sys.exit(code)


if __name__ == "__main__":
    _preload_modules()
    _fill_inspect_cache()
    gc.freeze()  # or each child would walk, and so copy, all that was imported
    try:
        _run_command(*_serve_requests())
    except SystemExit as error:
        _exit_without_teardown(error.code)
