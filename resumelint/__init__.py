"""A linter for training scripts that resume from a checkpoint."""

__version__ = "0.1.0"
