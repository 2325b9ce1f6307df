"""Measurements of resumelint on real projects. docs/benchmarks.md has the methods and the commands."""
