"""Trains and scores every combination of the training stages."""
