"""The relations that a book states, and the specs of its synthetic diagrams."""
