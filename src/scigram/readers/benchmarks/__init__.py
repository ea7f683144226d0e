"""Public question sets, from their original releases and from the Hugging Face Hub."""
