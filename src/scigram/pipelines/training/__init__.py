"""Tunes the student through Align, VIT and M3."""
