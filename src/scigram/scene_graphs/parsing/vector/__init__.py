"""The parts of a scene graph that a vector drawing gives exactly."""
