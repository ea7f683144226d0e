"""Code that several pipelines share. It is not a pipeline."""
