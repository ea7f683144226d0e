"""The terminology stage."""
