"""Parsing of real charts and tables. A value that is not certain is left out."""
