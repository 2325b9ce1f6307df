"""Output: one module for each format, and the console that keeps the user's text from being taken for commands."""
