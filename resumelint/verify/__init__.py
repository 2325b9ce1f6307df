"""Runs the user's training command, kills it, resumes it, and compares the two. See docs/verify.md."""
