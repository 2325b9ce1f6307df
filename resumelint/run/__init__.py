"""Reads a trace and works out what each training run builds, saves and restores."""
