"""Renderers: each draws a `DiagramSpec`, and returns the scene graph of what it drew."""
