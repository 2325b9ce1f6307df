"""Which values tell how far training had come: those from a checkpoint, or from a checkpoint's name."""

from resumelint.run.checkpoints import Checkpoints, is_text
from resumelint.run.paths import Match
from resumelint.run.states import Roles
from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Const, External, Object, Reach, Term, Value, constant, descendants, is_term, owners

_READS = ("read", "read_text", "readline")
_TABLE_READERS = ("numpy.load", "numpy.loadtxt", "numpy.genfromtxt", "pandas.read_csv")
_OF_PATHS = ("name", "stem", "suffix", "suffixes", "parent", "parents", "parts", "path")
_TEXT_CUTS = frozenset(
    {"split", "rsplit", "partition", "rpartition", "replace", "removeprefix", "group", "groups", "findall"}
    | {"read", "read_text", "readline", "stem", "re.findall", "re.sub", "lstrip", "os.path.splitext"}
    | {"re.search", "re.match", "re.fullmatch"}
)


def find_progress(timeline: Timeline, roles: Roles, checkpoints: Checkpoints) -> Reach:
    restores = timeline.events(Kind.RESTORE)
    states = [each for each in restores if roles.of.get(each.subject or Value()) not in ("model", "custom")]
    restored_from = {
        origin.root
        for event in states
        for origin in checkpoints.origins(event.value)
        # An average starts from a network, which may be built from a file of settings.
        if not (origin.load and is_text(origin.load) and roles.of.get(event.subject or Value()) == "ema")
    }
    loads = [
        load
        for load in timeline.events(Kind.LOAD)
        if load.value in restored_from or _reads_own_record(timeline, checkpoints, load)
    ]
    roots = {load.value for load in loads if "weights" not in load.traits} | checkpoints.unseen_roots
    weights = {origin.load for event in restores for origin in checkpoints.origins(event.value)}
    paths = [path for load in loads for path in (load.path, *(load.args or ())) if path]
    named = {part for path in paths for part in name_parts(path)}

    of_weights = {part for load in weights if load for part in name_parts(load.path)}

    # A save whose folder is unknown fits any listing, that of the data too.
    placed = [
        save for save in checkpoints.saves if not any(p[:1] == "*" for p in checkpoints.paths.patterns(save.path))
    ]

    def names_checkpoint(value: Value) -> bool:
        """It is part of where a checkpoint is loaded from, lists where they are saved, or is read from a file."""
        if is_term(value, "listing"):
            return value in named or any(checkpoints.paths.match(value, save) is Match.YES for save in placed)
        return value in named or reads_file(value)

    def is_parsed(value: Value) -> bool:
        if is_term(value, "len"):  # how many checkpoints there are
            return any(is_term(part, "listing") and names_checkpoint(part) for part in descendants(value))
        if is_term(value, "picked"):  # the greatest of the numbers that exist
            return value in named and not checkpoints.paths.listed(value)
        parts = name_parts(value) if is_cut_from_text(value) else set()
        return any(map(names_checkpoint, descendants(value, _is_setting) if parts else ())) or bool(parts & of_weights)

    return Reach(
        lambda value: value in roots or is_parsed(value), lambda value: _holds_no_progress(timeline, checkpoints, value)
    )


def name_parts(path: Value | None) -> set[Value]:
    """What a path, or a number that is read off one, is made from."""
    parts = descendants(path or Value(), lambda part: _is_setting(part) or _is_field(part))
    return {part for part in parts if not isinstance(part, Const | External)}


def _is_field(value: Value) -> bool:
    """An attribute that no path has, or a named item. Two such fields have as little in common as two settings."""
    name = constant(value.args[1]) if isinstance(value, Term) and value.op in ("attr", "item") else None
    return name not in _OF_PATHS if is_term(value, "attr") else isinstance(name, str)


def is_cut_from_text(value: Value) -> bool:
    """As `int(name.split("-")[1])`."""
    return is_term(value, "int") and any(map(_cuts_text, descendants(value)))


def _reads_own_record(timeline: Timeline, checkpoints: Checkpoints, load: Event) -> bool:
    """It reads a file of the script's own, other than settings or a cache that it writes before training begins."""
    if load.value is None or not checkpoints.is_own(load.value):
        return False
    updates = timeline.events(Kind.BACKWARD, Kind.STEP)
    return not updates or any(
        any(map(checkpoints.is_training_state, save.entries))
        or bool(save.traits & {"registry", "managed", "delegated"})
        or any(loop in each.loops for each in updates for loop in save.loops[-1:])
        or any(each.time < save.time and timeline.possible(each.guard, save.guard) for each in updates)
        for save in checkpoints.sources(load.value)
    )


def _holds_no_progress(timeline: Timeline, checkpoints: Checkpoints, value: Value) -> bool:
    """It is read from an entry that only ever holds one of the script's settings, or that is tested for in vain."""
    origin = checkpoints.origin(value) if is_term(value, "item") else None
    if origin is None:
        return False
    asked = [test for test in timeline.terms("in") if test.args[::-1] == tuple(value.parts())]
    if asked and checkpoints.is_own(origin.root) and checkpoints.lacks(origin):
        return True
    fresh = [entry for _, entry in checkpoints.written(origin) if checkpoints.origin(entry.value) != origin]
    return bool(fresh) and all(entry.keys == origin.keys and _is_given(timeline, entry.value) for entry in fresh)


def _is_given(timeline: Timeline, value: Value) -> bool:
    """`args.batch_size`, or the like of a parameter that nobody passes and whose methods are never called."""
    *path, root = owners(value)
    is_namespace = isinstance(root, Object) and root.model is not None and "namespace" in root.model.traits
    is_plain = type(root) is Value and not any(timeline.about(each, Kind.CALL, Kind.STEP) for each in owners(value))
    if not path:  # the settings as a whole
        return is_namespace and not any(store.loops for store in timeline.about(root, Kind.STORE))
    return all(is_term(each, "attr") for each in path) and (is_namespace or is_plain)


def _is_setting(value: Value) -> bool:
    """`args.resume`: what it is an attribute of is shared by all settings, and tells nothing."""
    *_, root = owners(value)
    return (
        is_term(value, "attr", "item")
        and not any(is_term(part, "slice") for part in value.parts())
        and not isinstance(root, Term)
        and not any(
            is_term(each, "method", "element") or (isinstance(each, Object) and each.opaque and each is not root)
            for each in owners(value)
        )
    )


def reads_file(value: Value) -> bool:
    if isinstance(value, External):
        return value.name in _TABLE_READERS
    return constant(value) in _READS or (isinstance(value, Object) and value.built.name in _READS)


def _cuts_text(value: Value) -> bool:
    if isinstance(value, Object):
        return value.opaque and value.built.name in _TEXT_CUTS
    if is_term(value, "listing", "slice"):
        return True
    return (getattr(value, "name", None) or constant(value)) in _TEXT_CUTS
