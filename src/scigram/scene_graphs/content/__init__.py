"""The content of synthetic diagrams: relations from a book, and practice diagrams."""
