"""Parsers: each recovers part of a scene graph from a real figure."""
