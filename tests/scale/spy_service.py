"""A chat service that Ray's workers can import, and that logs which process did the work."""

import os
import signal
from functools import cached_property
from pathlib import Path

from scigram.core.errors import UserError
from scigram.protocols.models import ChatResponse
from scigram.services.chat import ChatService
from scigram.storage.images import open_image


class SpyChatService(ChatService):
    notes: Path

    @cached_property
    def engine(self):
        self._log_event("loads")
        return lambda request: f"{request.prompt} {open_image(self.data_root, request.image).size}"

    def generate_responses(self, requests):
        for key, request in requests.items():
            if request.prompt == "refuse":
                raise UserError("This model cannot do that.")
            if request.prompt == "die" and not self.read_events("deaths"):
                self._log_event("deaths")
                os.kill(os.getpid(), signal.SIGKILL)
            text = self.engine(request)
            self._log_event("replies", request.image, key)
            yield {key: ChatResponse(f"{text} {key}", True, 1)}

    def release(self):
        if "engine" in vars(self):
            self._log_event("releases")
        super().release()

    def read_events(self, name):
        """Return a row for each logged event `name`, starting with the process id."""
        file = self.notes / name
        return [line.split() for line in file.read_text().splitlines()] if file.exists() else []

    def _log_event(self, name, *words):
        with (self.notes / name).open("a") as file:
            file.write(" ".join([str(os.getpid()), *words]) + "\n")
