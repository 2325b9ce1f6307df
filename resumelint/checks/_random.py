"""The former home of `run.randomness`."""

from resumelint.run.randomness import effective_draws, start_seeds

__all__ = ["effective_draws", "start_seeds"]
