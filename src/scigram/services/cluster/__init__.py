"""The services' batch work on Ray actors. This package imports no service."""
