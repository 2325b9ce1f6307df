"""The project round a file: its root, imports, library versions, entry points and cached results."""
