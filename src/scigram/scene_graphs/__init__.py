"""Scene graphs: what a diagram shows, where that comes from, and what is asked about it."""
