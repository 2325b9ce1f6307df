"""RSM302: save and restore the scheduler."""

from resumelint.repairs._keeping import keep_state as repair

__all__ = ["repair"]
