"""The protocols that nodes are typed against. The catalog supplies the implementations."""
