"""The former home of `Hazard`."""

from resumelint.checks.hazard import Hazard

__all__ = ["Hazard"]
