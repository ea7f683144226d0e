"""The nodes that make scene graphs, from diagram specs and from real figures."""
