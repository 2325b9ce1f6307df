"""Finding, decoding and parsing Python files and notebooks."""
