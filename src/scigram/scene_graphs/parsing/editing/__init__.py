"""Editing of the labels of a real figure, in its own style."""
