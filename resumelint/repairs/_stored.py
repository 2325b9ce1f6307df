"""One entry of a checkpoint, and the code that reads it into a variable."""

from __future__ import annotations

from dataclasses import dataclass

from resumelint.repairs._anchors import guarded
from resumelint.repairs._store import Keys, Store, item_code, key_code


@dataclass
class Stored:
    """Where a checkpoint holds a number, or other state."""

    store: Store
    keys: Keys
    shift: int = 0
    """What has to be added to it."""
    is_sure: bool = False
    """Every checkpoint has it, older ones too."""
    may_be_none: bool = False
    is_awaited: bool = False
    """The resume reads it already."""
    annotation: str = "int"

    @property
    def is_in_template(self) -> bool:
        """The library that loads puts it into the dict that it is given."""
        return self.store.fills(self.keys)

    def value(self, checkpoint: str) -> str:
        return plus(item_code(checkpoint, self.keys), self.shift)

    def value_or(self, checkpoint: str, default: str) -> str:
        """An expression that gives `default` where the checkpoint lacks the entry."""
        mapping, key = self._item(checkpoint)
        if self._is_always_there:
            return self.value(checkpoint)
        if not self.shift and not self.may_be_none:
            return f"{mapping}.get({key}, {default})"
        return f"{self.value(checkpoint)} if {self._test(checkpoint)} else {default}"

    def assignment(self, target: str, checkpoint: str) -> str:
        if self._is_always_there or not (self.shift or self.may_be_none):
            return f"{target} = {self.value_or(checkpoint, target)}"
        return guarded(f"{target} = {self.value(checkpoint)}", self._test(checkpoint))

    @property
    def _is_always_there(self) -> bool:
        return self.is_sure or (self.store.is_beside and not self.may_be_none)

    def _item(self, checkpoint: str) -> tuple[str, str]:
        return item_code(checkpoint, self.keys[:-1]), key_code(self.keys[-1])

    def _test(self, checkpoint: str) -> str:
        mapping, key = self._item(checkpoint)
        return f"{mapping}.get({key}) is not None" if self.may_be_none else f"{key} in {mapping}"


def plus(code: str, number: int) -> str:
    return f"{code} {'+' if number > 0 else '-'} {abs(number)}" if number else code
