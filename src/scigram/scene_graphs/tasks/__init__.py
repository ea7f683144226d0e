"""The built-in question generators, one task a module, and the modules that they share."""
