"""Cost estimation: a pilot run executes the real nodes and sends a sample of their requests."""
