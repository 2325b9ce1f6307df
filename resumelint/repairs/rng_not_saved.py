"""RSM207: save and restore the global generator's state."""

from resumelint.repairs._random_state import keep_generator as repair

__all__ = ["repair"]
