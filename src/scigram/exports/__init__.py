"""The instruction set in the formats that trainers read."""
