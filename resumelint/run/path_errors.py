"""What cannot work in code that only a resume reaches."""

import builtins
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import libcst as cst

from resumelint.run.bindings import Bindings
from resumelint.run.paths import Match
from resumelint.run.resume_path import ResumePath
from resumelint.run.run import Run
from resumelint.run.signatures import is_written_out, misfit, parameters
from resumelint.run.states import State
from resumelint.run.unbound import cell_named
from resumelint.source.nodes import find_all
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import DictValue, Function, ListValue, Loaded, Object, Term, Value, constant, is_term

_KEEP_SIGNATURE = frozenset({"staticmethod", "classmethod", "no_grad", "inference_mode"})


@dataclass(frozen=True)
class PathError:
    kind: str
    place: Place
    name: str
    fault: str = ""
    other: Place | None = None
    """Where the thing at fault is made, or is used."""
    state: State | None = None
    """What the faulty code was to restore."""


def path_errors(run: Run) -> list[PathError]:
    """One for each place."""
    found = list(_no_states(run))
    if run.resumes:
        found += _Judge(run).errors()
    return list({each.place.node: each for each in reversed(found)}.values())


def _defined_at(function: Function) -> Place:
    return Place(function.piece, getattr(function.node, "name", function.node), function.closure, function.node)


class _Judge:
    def __init__(self, run: Run) -> None:
        self._run, self._timeline, self._mentions = run, run.timeline, run.timeline.trace.mentions
        self._path, self._bindings = ResumePath(run), Bindings(run)

    def errors(self) -> Iterator[PathError]:
        mentions = self._mentions
        for judge, events in (
            (self._variable, mentions.variables.values()),
            (self._own_call, mentions.calls),
            (self._unpacking, mentions.unpackings),
            (self._attributes, mentions.attributes.values() if self._run.has_loop else ()),
        ):
            for event in filter(self._path.holds, events):
                yield from (error for error in judge(event) if not self._bindings.is_caught(event))

    def _off_path(self, reads: list[Event]) -> list[Event]:
        """A trainer that is called in two ways has its resume walked twice, once for another run."""
        on_path = {read.place.node for read in reads if self._path.holds(read)}
        return [read for read in reads if read.place.node not in on_path]

    def _is_undefined(self, read: Event) -> bool:
        if cell_named(read.place.frame, read.name) or hasattr(builtins, read.name) or read.name.startswith("__"):
            return False
        return self._bindings.is_whole_variable(read.place.frame, read.name, read, [])

    def _variable(self, read: Event) -> Iterator[PathError]:
        # A file that lacks names elsewhere too is an excerpt, or is run in the namespace of another.
        others = (each for each in self._mentions.variables.values() if each.place.frame.file is read.place.frame.file)
        if self._is_undefined(read) and not self._off_path(list(filter(self._is_undefined, others))):
            yield PathError("name", read.place, read.name)

    def _attributes(self, read: Event) -> Iterator[PathError]:
        if not any(self._attribute(read, each) for each in self._timeline.values(read.subject)):
            return  # asked first without the conditions, which can spend the whole budget
        values = self._timeline.values(read.subject, self._run.logic.both(read.guard, self._run.resuming))
        errors = [self._attribute(read, each) for each in values if each is not self._timeline.none]
        # A test that is not understood may be there to keep this object out.
        if errors and all(errors) and self._path.sure(read, self._run.resuming):
            yield from filter(None, errors[:1])

    def _own_call(self, call: Event) -> Iterator[PathError]:
        function, callee = call.subject, call.place.callee.rpartition(".")[2]
        assert isinstance(function, Function)
        assert call.args is not None
        # A library, or the walk on its behalf, may call a function from a place that names another.
        receiver = getattr(call.args.positional[0], "cls", None) if call.args.positional else None
        is_built = call.name == "__init__" and receiver is not None and receiver.node.name.value == callee
        is_direct = (callee == call.name or is_built) and is_written_out(call.place.node) and not call.args.spread
        written = getattr(call.place.node, "args", ())
        is_same = {each.keyword.value for each in written if each.keyword} == call.args.keywords.keys()
        is_judged = is_direct and is_same and function.decorators <= _KEEP_SIGNATURE
        if is_judged and (problem := misfit(function.node.params, call.args)):
            yield PathError("default", call.place, call.place.callee, problem, _defined_at(function))

    def _unpacking(self, unpacking: Event) -> Iterator[PathError]:
        target, statement = unpacking.place.node, unpacking.place.statement
        names = getattr(target, "elements", ())
        if not isinstance(statement, cst.Assign) or statement.targets[0].target is not target:
            return
        if any(isinstance(each, cst.StarredElement) for each in names):
            return
        calls = [call for call in self._mentions.calls if call.place.node is statement.value]
        functions = [call.subject for call in calls if isinstance(call.subject, Function)]
        values = self._timeline.values(unpacking.subject, self._run.logic.both(unpacking.guard, self._run.resuming))
        counts = {self._count(value, functions) for value in values}
        if len(counts) == 1 and (count := counts.pop()) not in (None, len(names)):
            source = unpacking.place.at(statement.value).callee
            fault = f"{count or 'no'} values for {len(names)} names"
            yield PathError("unpacking", unpacking.place, source, fault, next(map(_defined_at, functions), None))

    @cached_property
    def _results_of(self) -> Callable[[Function], list[cst.CSTNode]]:
        return cache(lambda function: list(_results(function)))

    def _count(self, value: Value, functions: list[Function]) -> int | None:
        """How many items a checkpoint, or the result of one of the functions, has."""
        if isinstance(value, Loaded):
            saved = [save.value for save in self._run.checkpoints.sources(value)]
            counts = {len(each.items) if isinstance(each, ListValue) and each.exact else None for each in saved}
            return counts.pop() if len(counts) == 1 and self._run.checkpoints.is_own(value) else None
        if not functions or not all(each.decorators <= _KEEP_SIGNATURE for each in functions):
            return None
        if value is not self._timeline.none and not isinstance(value, ListValue):
            return None
        results = [result for each in functions for result in self._results_of(each)]
        if value is self._timeline.none:
            return None if results else 0
        lengths = {len(each.elements) for each in results if isinstance(each, cst.Tuple)}
        is_known = isinstance(value, ListValue) and value.exact and all(isinstance(each, cst.Tuple) for each in results)
        return len(list(value.parts())) if is_known and len(list(value.parts())) in lengths else None

    def _attribute(self, read: Event, made: Value) -> PathError | None:
        if not isinstance(made, Object) or made.opaque or read.name.startswith("__"):
            return None
        if read.name in (made.attrs or ()) or (made.cls and made.cls.member(read.name)):
            return None
        owner = read.place.at(cst.ensure_type(read.place.node, cst.Attribute).value).code
        if made.model and "namespace" in made.model.traits:
            is_missing = self._is_no_option(made, read.name)
            return PathError("option", read.place, owner, read.name, made.built.place) if is_missing else None
        interface = self._timeline.trace.models.interface(made.model.name) if made.model else None
        if made.model and (interface is None or read.name[0] == "_" or self._may_be_wrapped(made, read)):
            return None
        state = self._run.states.get(made)
        if interface and read.name in interface.members:
            signature, args = interface.signatures.get(read.name), read.args
            problem = misfit(parameters(signature), args) if signature and args and not args.spread else ""
            if problem and self._is_plain_call(read) and self._bindings.is_whole_attribute(made, read.name, []):
                return PathError("default", read.place, read.place.code, problem, state=state)
            return None
        # Only the methods of a library's classes are listed, and not what their constructors set.
        if made.model and read.args is None and not (made.cls and made.model.name == "torch.nn.Module"):
            return None
        if made.model and not made.cls and self._bindings.is_spelt_out(read.name):
            return None
        if made.model and any(isinstance(each, DictValue) for each in made.args):
            return None  # its layers are named by the keys
        # Where the walk began at the class, it may well be a base for others.
        is_built = isinstance(made.built.place.node, cst.Call)
        if is_built and self._bindings.is_whole_attribute(made, read.name, []):
            return PathError("member", read.place, owner, read.name, made.built.place, state)
        return None

    @staticmethod
    def _is_plain_call(read: Event) -> bool:
        calls = find_all(read.place.statement, cst.Call)
        return any(call.func is read.place.node and is_written_out(call) for call in calls)

    def _may_be_wrapped(self, made: Object, read: Event) -> bool:
        if read.place.frame.receiver is made:
            return False
        is_wrapped = any(made in self._timeline.values(each) for each in self._mentions.wrapped)
        return is_wrapped or bool(self._timeline.about(made, Kind.PREPARE))

    def _is_no_option(self, parsed: Object, name: str) -> bool:
        """All options of the parser are in sight, and all that are read outside the resume are among them."""
        timeline, reads = self._timeline, self._mentions.attributes.values()
        options, call = timeline.notes("option"), getattr(parsed.built.place.node, "func", None)
        parser = next((read.subject for read in reads if read.place.node is call), None)
        if not isinstance(parser, Object) or parser.cls or not parser.model or parser.model.role != "settings":
            return False
        notes = [*options, *timeline.notes("option-defaults")]
        if not options or any(note.args is None or note.args.spread for note in notes):
            return False
        if not all(isinstance(constant(flag), str) for note in options if note.args for flag in note.args.positional):
            return False

        def is_missing(name: str) -> bool:
            if any(note.declares(name) for note in options) or name in (parsed.attrs or ()) or name[:1] == "_":
                return False
            return not self._bindings.is_spelt_out(name) and self._bindings.is_whole_attribute(parsed, name, [])

        if not is_missing(name) or self._bindings.may_add_options():
            return False
        others = {read.name for read in self._off_path([read for read in reads if read.subject is parsed])}
        return self._bindings.is_whole_attribute(parser, name, []) and not any(map(is_missing, others))


def _results(function: Function) -> Iterator[cst.CSTNode]:
    """The expressions that it returns or yields."""
    if isinstance(function.node, cst.Lambda):
        yield function.node.body
        return
    for statement in function.piece.body(function.node)[1]:
        yield from filter(None, (each.value for each in find_all(statement, cst.Return)))
        yield from find_all(statement, cst.Yield)


def _no_states(run: Run) -> Iterator[PathError]:
    """A library's restore that is given the path of a checkpoint, a method that was never called, or the object."""
    timeline = run.timeline
    for restore in filter(run.before, timeline.events(Kind.RESTORE)):
        made = restore.subject
        is_library = isinstance(made, Object) and made.model and not (made.cls and made.cls.member("load_state_dict"))
        if not is_library or not restore.place.callee.endswith(".load_state_dict"):
            continue
        state, values = run.states.get(made or Value()), timeline.values(restore.value, restore.guard)
        name = restore.place.callee.rpartition(".")[0]
        error = None
        origins = [origin for each in values if (origin := run.checkpoints.origin(each))]
        written = [(each, entry) for each in origins for _, entry in run.checkpoints.written(each)]
        if values and all(_is_checkpoint_path(run, each) for each in values):
            error = PathError("path", restore.place, name, "", state.built if state else None, state)
        elif run.resumes and written and all(e.keys == o.keys and _is_uncalled(e.value) for o, e in written):
            error = PathError("uncalled", written[0][1].place, name, "", restore.place, state)
        elif run.resumes and values and all(map(_is_uncalled, values)):
            error = PathError("uncalled", restore.place, name, state=state)
        if error and not Bindings(run).is_caught(restore):
            yield error


def _is_uncalled(value: Value) -> bool:
    if isinstance(value, Term):
        return value.op == "attr" and constant(value.args[1]) == "state_dict" and value.args[0].tracked
    return getattr(getattr(value, "function", None), "name", "") == "state_dict"


def _is_checkpoint_path(run: Run, value: Value) -> bool:
    if any(isinstance(root, Loaded) and root.event.path is value for root in run.loaded):
        return True
    is_text = isinstance(constant(value), str) or is_term(value, "concat", "path")
    is_saved = any(save.path is value for save in run.saves)
    is_own = run.resumes or any(run.checkpoints.paths.match(value, save) is Match.YES for save in run.saves)
    return is_saved or (is_text and is_own)
