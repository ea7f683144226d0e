from typing import Protocol

from scigram.exports.release import Identified
from scigram.protocols.models import ChatModel


class ModelRater(ChatModel, Identified, Protocol):
    """A chat model with an identity, which names the rater of its ratings."""
