"""The parts of a chat model that runs behind an OpenAI-compatible server."""
