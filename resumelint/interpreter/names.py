"""Finding what a name stands for: in the frames round it, among the builtins, or through an import."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Sequence

import libcst as cst

from resumelint.interpreter import cells, objects, statements, versions
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import dotted
from resumelint.project.effects import Effect
from resumelint.project.imports import ModuleLocation
from resumelint.source.syntax import Piece
from resumelint.source.text import UnreadableError
from resumelint.trace.events import Frame
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Cell, Class, Deferred, External, Module, Value

_STARS = "*"
_CONSTANTS = {"math.inf": math.inf, **versions.CONSTANTS}


def own_cell(vm: Machine, name: str) -> Cell:
    """The cell that an assignment to this name writes."""
    frame = vm.frame.shared.get(name, vm.frame)
    cell = find_in(vm, frame, name) if frame is not vm.frame else frame.cells.get(name)
    if cell is None:
        cell = frame.cells[name] = Cell(name, frame)
    return cell


def find_in(vm: Machine, frame: Frame, name: str) -> Cell | None:
    if frame.on_demand and (frame, name) not in vm.walked:
        vm.walked.add((frame, name))
        walk_top_level(vm, frame, frame.file.bindings(name))
    return frame.cells.get(name)


def walk_top_level(vm: Machine, frame: Frame, pieces: list[Piece]) -> None:
    """Walk statements of an imported module, as they would have run before everything else."""
    outer = vm.frame, vm.place, vm.guard, vm.loops, vm.modes, vm.interrupts
    vm.frame, vm.loops, vm.modes, vm.interrupts = frame, (), frozenset(), ()
    for piece in pieces:
        if piece not in vm.walked:
            vm.walked.add(piece)
            vm.guard = ALWAYS
            statements.block(vm, piece, piece.statements)
    vm.frame, vm.place, vm.guard, vm.loops, vm.modes, vm.interrupts = outer


def deferred(vm: Machine, compute: Callable[[], Value]) -> Deferred:
    """A value that is computed here, but only when it is first used."""
    here = vm.frame, vm.place, vm.guard, vm.loops

    def resolve() -> Value:
        outer = vm.frame, vm.place, vm.guard, vm.loops
        vm.frame, vm.place, vm.guard, vm.loops = here
        value = compute()
        vm.frame, vm.place, vm.guard, vm.loops = outer
        return value

    return Deferred(resolve)


def settled(value: Value) -> Value:
    """The value, with an import carried out."""
    if not isinstance(value, Deferred):
        return value
    if value.value is None:
        value.value = Value()  # what an import cycle gets
        value.value = value.resolve()
    return value.value


def value_of(vm: Machine, cell: Cell, changing: bool = False) -> Value:
    for _, held in cell.options:
        if isinstance(held, Deferred):
            cell.options = [(guard, settled(value)) for guard, value in cell.options]
            cell.is_flag |= vm.flag_read
            break
    return cells.read(vm, cell, changing)


def lookup(vm: Machine, name: str, changing: bool = False) -> Value:
    frame = vm.frame
    while True:
        cell = find_in(vm, frame, name)
        if cell and cell.options:
            return value_of(vm, cell, changing)
        if frame.outer is None:
            break
        frame = frame.outer
    if name == "__name__":
        return vm.const(frame.file.path.stem if frame.on_demand else "__main__")
    if hasattr(builtins, name):
        return external(vm, f"builtins.{name}")
    return _from_star_imports(vm, frame, name) or vm.term("name", vm.const(name))


def _from_star_imports(vm: Machine, frame: Frame, name: str) -> Value | None:
    cell, key = find_in(vm, frame, _STARS), ("star", frame, name)
    if cell is None or key in vm.stack:
        return None
    vm.stack.append(key)
    found = None
    for write in reversed(cell.writes):
        module = settled(write.value or Value())
        if isinstance(module, Module):
            found = _defined_in(vm, module, name) if _may_define(vm, module, name) else None
        elif isinstance(module, External) and vm.models.find(f"{module.name}.{name}"):
            found = member(vm, module, name)
        if found:
            break
    vm.stack.pop()
    return found


def _may_define(vm: Machine, module: Module, name: str) -> bool:
    """Opening a module runs its top level. The bytes go first, since a package may star-import hundreds of modules."""
    path = module.location.file
    try:
        data = vm.project.workspace.read_bytes(path) if path else b""
    except UnreadableError:
        return True
    if path is None or (name.isascii() and name.encode() not in data and b"import *" not in data):
        return False
    summary = vm.project.summaries.file(path)
    return bool(summary.error or not name.isascii() or name in summary.named or {name, _STARS} & summary.bound.keys())


def decorators(vm: Machine, written: Sequence[cst.Decorator]) -> frozenset[str]:
    """The last name of each decorator, called or not, as it is known where it is defined."""
    found = set()
    for each in written:
        name = dotted(each.decorator.func if isinstance(each.decorator, cst.Call) else each.decorator)
        # Only an alias needs looking up, and looking up any other name could open a module for nothing.
        imports = vm.summary(vm.frame.file).bound.get(name, ())
        meant = lookup(vm, name) if any(imported.path[-1] != name for imported in imports) else None
        found.add((meant.name if isinstance(meant, External) else name).rpartition(".")[2])
    return frozenset(found)


def external(vm: Machine, name: str) -> External:
    name = vm.models.canonical(name)
    found: External = vm.shared(("external", name), lambda: External(name))
    return found


def _module(vm: Machine, name: str, location: ModuleLocation) -> Module:
    found: Module = vm.shared(("module", location), lambda: Module(vm.models.canonical(name), location))
    return found


def module_frame(vm: Machine, module: Module) -> Frame | None:
    path = module.location.file
    if path is None:
        return None
    if path not in vm.modules:
        file = vm.parse(path)
        if file is None:
            return None
        frame = vm.modules[path] = Frame(file, on_demand=True)
        if vm.summary(file).on_import.effects & Effect.ON_STATE:
            walk_top_level(vm, frame, file.top_level())
    return vm.modules[path]


def _defined_in(vm: Machine, module: Module, name: str) -> Value | None:
    frame = module_frame(vm, module)
    if frame is None:
        return None
    cell = find_in(vm, frame, name)
    if cell and cell.options:
        found = value_of(vm, cell)
        # `from . import name` in a package's own __init__ leads back here.
        if type(found) is not Value:
            return found
    return _from_star_imports(vm, frame, name)


def _submodule(vm: Machine, package: Value, name: str) -> Value | None:
    if not isinstance(package, Module):
        return None
    location = vm.project.importer.child(package.location, name)
    return _module(vm, f"{package.name}.{name}", location) if location else None


def member(vm: Machine, module: Module | External, name: str) -> Value:
    """An attribute of a module. Inside a library's own repository, its model outranks its source."""
    full = f"{module.name}.{name}"
    if isinstance(module, External) or vm.models.names(vm.models.canonical(full)):
        known = _CONSTANTS.get(vm.models.canonical(full))
        return external(vm, full) if known is None else vm.const(known)
    if name == "__dict__":
        return module  # whose items are its attributes
    found = _defined_in(vm, module, name) or _submodule(vm, module, name)
    return found or vm.term("attr", module, vm.const(name))


def _import(vm: Machine, frame: Frame, level: int, path: str) -> Value:
    importer, parts = vm.project.importer, path.split(".") if path else []
    if level:
        location = importer.relative(level, frame.file.path)
        found: Value = _module(vm, "", location) if location else Value()
    else:
        top = parts.pop(0)
        location = importer.top(top, frame.file.path)
        found = _module(vm, top, location) if location else external(vm, top)
    for part in parts:
        if isinstance(found, Module | External):
            found = _submodule(vm, found, part) or member(vm, found, part)
        elif isinstance(found, Class):
            found = objects.get_attribute(vm, found, part)
    return found


def resolve(vm: Machine, name: str) -> Value:
    """The project's or a library's module, class or function that `a.b.C` or `a.b:C` names."""
    path = name.replace(":", ".")
    if not all(part.isidentifier() for part in path.split(".")):
        return Value()
    return _import(vm, vm.frame, 0, path)


def _bind(vm: Machine, name: str, frame: Frame, level: int, path: str, attribute: str = "") -> None:
    def resolve() -> Value:
        module = _import(vm, frame, level, path)
        if not attribute:
            return module
        if isinstance(module, Module) and module.location.file == frame.file.path:
            return _submodule(vm, module, attribute) or Value()
        return member(vm, module, attribute) if isinstance(module, Module | External) else Value()

    cells.write(vm, own_cell(vm, name), Deferred(resolve))


def import_modules(vm: Machine, node: cst.Import) -> None:
    for alias in node.names:
        path = dotted(alias.name)
        top = path.partition(".")[0]
        _bind(vm, dotted(alias.asname.name) if alias.asname else top, vm.frame, 0, path if alias.asname else top)


def import_names(vm: Machine, node: cst.ImportFrom) -> None:
    level, path = len(node.relative), dotted(node.module)
    if isinstance(node.names, cst.ImportStar):
        _bind(vm, _STARS, vm.frame, level, path)
        return
    for alias in node.names:
        name = dotted(alias.name)
        _bind(vm, dotted(alias.asname.name) if alias.asname else name, vm.frame, level, path, name)
