"""What a value is when the script runs with its options as they come, or with one of the choices that it offers."""

from collections.abc import Iterator

from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Class, DictValue, External, Term, Value, constant, descendants, is_term

_BEGIN_AS_FIRST_PART = ("concat", "format", "path", "+", "/", "%", "method")


def offered(timeline: Timeline, value: Value | None, seen: tuple[Value, ...] = ()) -> list[Value]:
    """What it may be, with each option's default and choices in place of the option."""
    found: list[Value] = []
    for each in timeline.values(value):
        given = [] if each in seen else list(_given(timeline, each))
        found += [inner for part in given for inner in offered(timeline, part, (*seen, each))] or [each]
    return found


def beginnings(timeline: Timeline, text: Value | None) -> Iterator[str]:
    """How a text or a path may begin."""
    for each in offered(timeline, text):
        if isinstance(known := constant(each), str):
            yield known
        elif isinstance(each, Term) and each.op in _BEGIN_AS_FIRST_PART:
            yield from beginnings(timeline, each.args[0])


def exported(event: Event, variable: str) -> Value | None:
    """What this event puts into a variable of the environment."""
    if isinstance(event.subject, External) and event.subject.name == "os.environ":
        return event.value if event.name == variable else None
    if event.kind is not Kind.NOTE or event.name != "environment" or not event.given:
        return None
    if constant(event.given.get("key")) == variable:
        return event.given.get("value")
    several = event.given.get("key")
    cell = several.entries.get(variable) if isinstance(several, DictValue) else None
    return cell.writes[-1].value if cell else event.given.get(variable)


def _given(timeline: Timeline, option: Value) -> Iterator[Value]:
    for note in timeline.notes("default"):
        if note.given and note.given["option"] is option:
            yield note.given["default"]
    if isinstance(option, Term) and is_term(option, "attr", "item") and not isinstance(option.args[0], External):
        name = constant(option.args[1])
        yield from _from_parser(timeline, name)
        # A parser that is handed a class, as `tyro.cli(Options)` is, fills it in.
        classes = (each for each in descendants(option.args[0]) if isinstance(each, Class))
        yield from filter(None, (each.member(str(name)) for each in classes))


def _from_parser(timeline: Timeline, name: object) -> Iterator[Value]:
    for given in (note.given or {} for note in timeline.notes("option") if note.declares(name)):
        yield from filter(None, [given.get("default"), given.get("const")])
        yield from given["choices"].parts() if "choices" in given else ()
    for note in timeline.notes("option-defaults"):
        yield from (value for key, value in (note.given or {}).items() if key == name)
