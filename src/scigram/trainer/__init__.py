"""The Accelerate program that trains one stage. It imports no Kedro."""
