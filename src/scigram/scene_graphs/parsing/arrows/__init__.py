"""Detection of the lines and arrows between the nodes of a figure."""
