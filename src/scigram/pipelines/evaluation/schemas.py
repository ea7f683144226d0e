"""The names that catalog entries give as their `validator`."""

from scigram.scoring.schemas import Predictions, Scores

__all__ = ["Predictions", "Scores"]
