from typing import Protocol

from scigram.protocols.models import ChatModel, Student


class Releasable(Protocol):
    def release(self) -> None:
        """Free the model's memory. The next request loads it again."""
        ...


class ChatEntry(ChatModel, Releasable, Protocol): ...


class StudentEntry(Student, Releasable, Protocol): ...
