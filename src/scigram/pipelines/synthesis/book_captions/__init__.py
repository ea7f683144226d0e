"""Captions of real figures from the book's own text. Each sentence records its source."""

from scigram.pipelines.synthesis.book_captions.composition import compose_captions

__all__ = ["compose_captions"]
