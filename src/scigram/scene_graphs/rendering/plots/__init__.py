"""Renderers of charts, tables, timelines and circuits, which draw with matplotlib."""
