"""PyTorch code that the services and the trainer share."""
