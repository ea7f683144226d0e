"""Pure functions on images: decoding, validation, bounding boxes and near-duplicate detection."""
