"""Read a PDF: `pages` extracts, `layout` orders, `images` crops and `book` builds the lessons."""

from scigram.readers.pdf.book import read_lessons

__all__ = ["read_lessons"]
