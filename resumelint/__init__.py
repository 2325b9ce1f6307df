"""A linter for training scripts that resume from a checkpoint."""
