"""Tests of the version of Python. The script runs on some Python 3, so a branch for Python 2 is never taken."""

from __future__ import annotations

from resumelint.interpreter.machine import Machine
from resumelint.trace.values import External, ListValue, Term, Value, constant

CONSTANTS = {
    "sys.version_info.major": 3,
    **{f"{module}.PY{major}": major == 3 for module in ("six", "future.utils") for major in (2, 3)},
}
_FIRST_ITEMS = {"sys.version_info": 3, "sys.version": "3"}


def first_item(vm: Machine, base: External, key: Value) -> Value | None:
    """`sys.version_info[0]` and `sys.version[0]`."""
    return vm.const(_FIRST_ITEMS[base.name]) if base.name in _FIRST_ITEMS and constant(key) == 0 else None


def less(vm: Machine, left: Value, right: Value) -> Value | None:
    """`left < right`, if one is the version and the other a tuple that comes before every Python 3."""
    for version, bound in ((left, right), (right, left)):
        if isinstance(bound, ListValue) and bound.exact and _is_version(version):
            numbers = [constant(each) for each in bound.parts()]
            if numbers[:1] == [2] or (numbers[:1] == [3] and all(each == 0 for each in numbers[1:])):
                return vm.const(version is right)
    return None


def _is_version(value: Value) -> bool:
    whole = value.args[0] if isinstance(value, Term) and value.op == "item" else value
    return isinstance(whole, External) and whole.name == "sys.version_info"
