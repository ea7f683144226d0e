"""The synthesis pipeline: captions, questions and instructions from diagrams."""
