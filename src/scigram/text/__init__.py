"""Pure functions on text: stems, word forms and escaping."""
