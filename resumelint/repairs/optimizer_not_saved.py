"""RSM301: save and restore the optimizer."""

from resumelint.repairs._keeping import keep_state as repair

__all__ = ["repair"]
