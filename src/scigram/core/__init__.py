"""Utilities that every layer may use: errors, files, hashing, limits, threads and progress."""
