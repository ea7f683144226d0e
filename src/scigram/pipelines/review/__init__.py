"""The quality review: human raters and, separately, a model rate a sample of the dataset."""
