"""RSM304: save and restore the averaged weights."""

from resumelint.repairs._keeping import keep_state as repair

__all__ = ["repair"]
