"""A plugin that reads every public member, and puts what it finds in its messages."""

from resumelint.plugin import Editor, Event, Hazard, Kind, Message, NoFixError, Place, Rule, RuleInfo, Run, Thing

KINDS = ["BACKWARD", "STEP", "SET_EPOCH", "SEED", "DRAW", "CAPTURE", "RESTORE", "SAVE", "LOAD"]


def row(event: Event) -> int:
    place: Place = event.place
    return place.location.start.row


def describe_run(run: Run):
    events = {name: sorted({row(event) for event in run.events(Kind[name])}) for name in KINDS}
    facts = [
        run.resumes,
        run.several_processes,
        {name: rows for name, rows in events.items() if rows},
        [(save.kind.name, row(save), run.inside(save), run.before(save)) for save in run.saves],
        row(run.checkpoint),
        (row(run.restore), run.before(run.restore), run.restore.time < run.checkpoint.time),
        (type(run.restore.place.node).__name__, run.restore.place.argument("strict").code),
    ]
    yield Hazard(run.checkpoint.place, {"facts": str(facts)})


def describe_state(run: Run):
    thing: Thing
    for thing in run.with_role("model", "optimizer", "scheduler", "loader"):
        facts = [
            thing.name,
            thing.role,
            [bool(answer) for answer in (thing.saved, thing.restored, thing.hidden, thing.has("stateful"))],
            [row(event) for event in thing.active if event.kind is Kind.STEP],
            [row(event) for event in thing.restores],
            [place.location.path.name for place in thing.built.callers()],
        ]
        yield Hazard(
            thing.built, {"facts": str(facts)}, "state", [(thing.built, "built")], "error", None, "", detail=thing
        )


def repair(run: Run, hazard: Hazard, editor: Editor):
    if hazard.detail.role != "model":
        raise NoFixError("only models")
    editor.insert_after(hazard.place.location, f"{editor.name_for('gc.collect', hazard.place.location)}()")
    return editor.fix("Collect garbage", "unsafe")


RULES = [
    Rule(RuleInfo("OLD101", "describe-run", messages={"default": Message("{facts}")}), describe_run),
    Rule(
        RuleInfo(
            "OLD102", "describe-state", "warning", False, "unsafe", "State.", {"state": Message("{facts}", "None.")}
        ),
        describe_state,
        repair,
        (),
        True,
    ),
]
