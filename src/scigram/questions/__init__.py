"""Pure functions on questions: loading, formatting, shuffling and overlap detection."""
