"""Scores models, and predictions made elsewhere, on the test questions."""
