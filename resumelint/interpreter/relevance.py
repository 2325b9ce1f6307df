"""Decides which calls are worth stepping into. A call that is not counts as code that is not in sight.

Most of a real project builds networks, reads settings and logs. Walking all of it would cost many times what
the trainer itself does, and would open modules for nothing.
"""

from __future__ import annotations

import re
from functools import lru_cache

from resumelint.interpreter.machine import Machine
from resumelint.project.skim import without_prose
from resumelint.source.syntax import ParsedFile
from resumelint.trace.values import Arguments, Choice, Function, Object, Value, is_network, is_term

SHORT_FUNCTION = 12
"""Lines of code. Functions this short are accessors and path helpers, and are followed nearly always."""
MAX_LAYERS = 8
_COPIES = re.compile(r"deepcopy|optim\.|GradScaler|Loader\(")
_BUILDS = re.compile(r"DataLoader\(|optim\.[A-Z]\w+\(|lr_scheduler\.[A-Z]")
_WORD = re.compile(r"\w+")
MAX_VISITS = 200
MAX_SHORT_VISITS = 24
MAX_ACTING_VISITS = 8
MAX_IDLE_DEPTH = 5
MAX_IDLE_VISITS = 2
MAX_IDLE_STATEMENTS = 1200


@lru_cache(maxsize=4096)
def code_of(text: str) -> str:
    """Without its comments, docstrings and blank lines."""
    return "".join(line for line in without_prose(text).splitlines(keepends=True) if line.strip())


@lru_cache(maxsize=64)
def _factories(file: ParsedFile) -> frozenset[str]:
    """The top-level functions that build a loader, an optimizer or a scheduler, if only through one another."""
    if not _BUILDS.search(file.source.text):
        return frozenset()
    texts = {name: code_of(text) for name, text in file.definitions()}
    found = {name for name, text in texts.items() if _BUILDS.search(text)}
    used = {name: set(_WORD.findall(text)) for name, text in texts.items()}
    while more := {name for name, words in used.items() if words & found} - found:
        found |= more
    return frozenset(found)


def is_state(value: Value) -> bool:
    """Training state other than a network's weights, or something that holds some."""
    return value.tracked and not is_network(value)


def _is_plain(value: Value) -> bool:
    """A number or a text that holds one: worth following a little way, not everywhere."""
    if hasattr(value, "loop") or is_term(
        value, "+", "-", "*", "//", "%", "/", "concat", "format", "<", "==", "in", "not"
    ):
        return True
    return isinstance(value, Choice) and all(_is_plain(option) or not option.tracked for option in value.parts())


def builds_layers(vm: Machine, function: Function, args: Arguments) -> bool:
    """The constructor of a network from another file, which matters only if it holds dropout or a copy."""
    return (
        function.name == "__init__"
        and function.closure.file is not vm.entry
        and any(map(is_network, args.positional[:1]))
    )


def _wraps_network(vm: Machine, args: Arguments) -> bool:
    """The script itself hands a network to the constructor, which will keep it."""
    given = [option for arg in list(args)[1:] for _, option in vm.options(arg)]
    return vm.frame.file is vm.entry and any(is_network(each) or each.has_role for each in given)


def _keeps_arguments(function: Function, args: Arguments) -> bool:
    """The constructor of an object whose library can put its arguments into the checkpoint."""
    model = getattr(args.positional[0], "model", None) if function.name == "__init__" and args.positional else None
    return model is not None and any(method.effect == "keep_arguments" for method in model.methods.values())


def idle_depth(vm: Machine, function: Function, args: Arguments) -> int | None:
    """How many calls in a row, with this one, show no sure sign that they matter; None if it is not followed."""
    text, vocabulary = code_of(function.text), vm.project.vocabulary
    given = [arg for arg in args if is_state(arg)]
    visits = vm.visits[function.node] = vm.visits.get(function.node, 0) + 1
    if visits > MAX_VISITS:
        if visits == MAX_VISITS + 1 and vocabulary.acts(text):
            vm.leave_out(f"`{function.name}` is called too often", vm.place)
        elif visits == MAX_VISITS + 1 and given:
            vm.gaps.append((f"`{function.name}` is called too often, and ran out of budget here", vm.place))
        return None
    if _keeps_arguments(function, args):
        return 0
    if (
        builds_layers(vm, function, args)
        and not any(getattr(arg, "model", None) for arg in given)
        and not _wraps_network(vm, args)
        and not _COPIES.search(text)
    ):
        vm.layers += 1
        return vm.idle + 1 if vm.layers <= MAX_LAYERS and "ropout" in function.closure.file.source.text else None
    if function.owner and args.positional and isinstance(args.positional[0], Object) and "data" not in vm.modes:
        # A call on one of several alternative objects is walked once for each.
        receiver = function.node, args.positional[0].built.place.callers()[-2:][0].node
        visits = vm.visits[receiver] = vm.visits.get(receiver, 0) + 1
    if "data" in vm.modes and visits > 1:
        given = []
    at_home = function.closure.file is vm.entry
    acts = vocabulary.acts(text) or (function.owner is None and function.name in _factories(function.closure.file))
    if not all(map(_is_plain, given)) or (acts and (at_home or visits <= MAX_ACTING_VISITS)):
        return 0
    depth, near = vm.idle + 1, at_home or function.closure.file is vm.frame.file
    if text.count("\n") <= SHORT_FUNCTION or (given and at_home):
        return depth if depth <= MAX_IDLE_DEPTH and (at_home or visits <= MAX_SHORT_VISITS) else None
    if not at_home and (visits > MAX_IDLE_VISITS or vm.idle_statements > MAX_IDLE_STATEMENTS):
        return None
    hinted = bool(given) or vocabulary.hints(text)
    return depth if depth <= 1 + near + hinted else None
