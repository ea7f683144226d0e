"""Sources of candidate images. Each is a catalog entry, alone or under `SearchSources`."""
