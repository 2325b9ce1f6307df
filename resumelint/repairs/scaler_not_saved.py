"""RSM303: save and restore the gradient scaler."""

from resumelint.repairs._keeping import keep_state as repair

__all__ = ["repair"]
