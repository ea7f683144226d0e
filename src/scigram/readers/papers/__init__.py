"""Read a scientific paper, from its PDF (`pdf`) or from MinerU's output (`mineru`)."""
