"""The outside world: models, OCR, the image store and the journal."""
