"""Seeding a generator from the progress, where its state cannot be saved for every process; and making new ones."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix, Location
from resumelint.repairs._epochs import restored_counters
from resumelint.repairs._naming import cell_expression, reference_to
from resumelint.repairs._sites import Spot, statement_at
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind, Loop
from resumelint.trace.values import GlobalRng

STRIDE = "100_003"
"""Seeds of processes differ by their rank, so a stride of 1 would give one process another's earlier numbers."""
STATEFUL_SAMPLERS = "torchdata.stateful_dataloader.sampler"


def seed_each_turn(run: Run, state: State, editor: Editor) -> Fix | None:
    """None unless every checkpoint falls between turns of the loop."""
    here, is_seeded = Spot.before(run.loop), any(map(run.inside, run.timeline.about(state.value, Kind.SEED)))
    number = _turn_number(run, run.loop, here)
    if number is None or is_seeded or not _saves_between_turns(run, state):
        return None
    statement = statement_at(editor, run.loop.place)
    calls = _seed_calls(run, state, editor, here)
    if calls is None:
        return None
    base = editor.fresh_name("base_seed", statement)
    editor.insert_before(statement, f"{base} = {calls[0]}")
    editor.insert_at_start(statement, calls[1].replace("$", base).replace("#", number))
    return editor.fix("Seed each turn from the progress, in each process", changes_draws=True)


def _seed_calls(run: Run, state: State, editor: Editor, here: Spot) -> tuple[str, str] | None:
    """Code for a number that follows this process's seed, and code that seeds from it (`$`) and the turn (`#`)."""
    at, mixed = here.place.head, f"$ + {STRIDE} * (# + 1)"
    library = state.value.library if isinstance(state.value, GlobalRng) else None
    if library in ("numpy", "random"):
        # These do not tell their seed. What they give first stands for it, if a resume has drawn just as much.
        runs = run.resuming, run.logic.negate(run.resuming)
        earlier = filter(run.before, run.timeline.about(state.value, Kind.DRAW, Kind.SEED))
        if not all(run.timeline.possible(each.guard, either) for each in earlier for either in runs):
            return None
        name = editor.name_for(library, at, alias="np" if library == "numpy" else None)
        if library == "numpy":
            return f"{name}.random.randint(2**31)", f"{name}.random.seed([$, #])"
        return f"{name}.getrandbits(32)", f"{name}.seed({mixed})"
    if library == "torch":
        owner = torch_to_seed(run, editor, at)
    else:
        found = reference_to(run, state.value, here) if state.model and state.model.name == "torch.Generator" else None
        if found is None or not found.is_sole:
            return None
        owner = found.code
    return f"{owner}.initial_seed()", f"{owner}.manual_seed({mixed})"


def torch_to_seed(run: Run, editor: Editor, at: Location) -> str:
    """The name of torch, whose `manual_seed` also seeds the devices' generators."""
    host, device = (
        {seed.value for seed in run.timeline.about(run.timeline.rng(name), Kind.SEED)} for name in ("torch", "cuda")
    )
    if any(map(run.timeline.ranked, device - host)):
        raise NoFixError("each GPU has a seed of its own, which `torch.manual_seed` would overwrite")
    return editor.name_for("torch", at)


def _turn_number(run: Run, loop: Loop, here: Spot) -> str | None:
    """The code for a restored number that goes up by one with each turn."""
    node = loop.place.node
    for counter in restored_counters(run, loop):
        if counter.cell is None and isinstance(node, cst.For) and isinstance(node.target, cst.Name):
            return node.target.value
        changes, timeline = counter.changes, run.timeline
        is_steady = len(changes) == 1 and not timeline.depends(changes[0].guard, timeline.varies, loop.guard)
        if is_steady and (code := cell_expression(run, counter.cell, here)):
            return code
    return None


def _saves_between_turns(run: Run, state: State) -> bool:
    """No checkpoint falls inside a turn's training, or inside a pass whose order the generator decides."""
    saves = [save for save in run.resume_saves if run.inside(save)]
    shuffles = any(
        each.generator is state.value and loader.mid_saves for loader in run.loaders for each in loader.shuffles
    )
    inner = any(loop is not run.loop and run.trains_in(loop) for save in saves for loop in save.loops)
    return bool(saves) and not shuffles and not inner


def new_generator(editor: Editor, at: cst.CSTNode, seed: str | None = None) -> str:
    code = f"{editor.name_for('torch.Generator', at)}()"
    return f"{code}.manual_seed({seed})" if seed else code
