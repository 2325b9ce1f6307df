"""RSM202: give the loader, its sampler and any other consumer a generator each."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._arguments import given
from resumelint.repairs._seeding import STATEFUL_SAMPLERS, new_generator
from resumelint.repairs._sites import constructor
from resumelint.repairs._syntax import called, can_repeat, hoist, is_reference, operand
from resumelint.run.loaders import Loader
from resumelint.run.randomness import effective_draws
from resumelint.run.run import Run
from resumelint.run.states import State

_SHUFFLE, _SAMPLER = 2, 3


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, shuffle = hazard.detail
    generator = state_of(hazard).value
    has_consumers = bool(effective_draws(run, generator))
    if shuffle and shuffle.sampler and has_consumers:
        shared = given(editor, constructor(editor, shuffle.sampler), "generator", 3)
        editor.replace(shared, new_generator(editor, shared, f"{_seed_of(run, editor, shuffle.sampler, shared)} + 1"))
    if generator in run.timeline.values(loader.state.argument("generator")):
        _separate_loader(run, editor, loader, has_consumers)
    return editor.fix("Give each user of the generator its own", changes_draws=True)


def _separate_loader(run: Run, editor: Editor, loader: Loader, has_consumers: bool) -> None:
    call = constructor(editor, loader.state)
    shared = given(editor, call, "generator", None)
    shuffle = editor.argument(call, "shuffle", _SHUFFLE)
    shuffles = shuffle is not None and editor.code(shuffle.value) not in ("False", "None")
    # The loader's generator seeds its workers, so with workers it has to follow the script's seed.
    needs_seed = run.timeline.possible(loader.workers)
    seed = _seed_of(run, editor, loader.state, shared) if needs_seed or (shuffles and has_consumers) else None
    if shuffle and shuffles:
        order = new_generator(editor, call, f"{seed} + 1") if has_consumers else editor.code(shared)
        _shuffle_by_sampler(editor, call, shuffle.value, order)
    editor.replace(shared, new_generator(editor, call, seed if needs_seed else None))


def _shuffle_by_sampler(editor: Editor, call: cst.Call, shuffle: cst.BaseExpression, generator: str) -> None:
    if editor.argument(call, "sampler", _SAMPLER) or editor.argument(call, "batch_sampler"):
        raise NoFixError("the loader has both `shuffle` and a sampler")
    dataset = given(editor, call, "dataset", 0)
    data = editor.code(dataset) if can_repeat(editor, dataset) else hoist(editor, dataset, "dataset")
    kind = editor.name_for(f"{STATEFUL_SAMPLERS}.RandomSampler", call, alias="StatefulRandomSampler")
    sampler = f"{kind}({data}, generator={generator})"
    if editor.code(shuffle) != "True":
        sampler += f" if {operand(editor, shuffle)} else None"
    editor.remove_argument(call, "shuffle", _SHUFFLE)
    editor.add_argument(call, sampler, "sampler")


def _seed_of(run: Run, editor: Editor, user: State, generator: cst.BaseExpression) -> str:
    if run.timeline.none in run.timeline.values(user.argument("generator")):
        raise NoFixError("there may be no generator to take a seed from")
    if is_reference(generator):
        return f"{editor.code(generator)}.initial_seed()"
    if isinstance(generator, cst.Call) and called(generator) == "manual_seed":
        seed = given(editor, generator, "seed", 0)
        if can_repeat(editor, seed) or called(seed) == "initial_seed":
            return operand(editor, seed)
    raise NoFixError("the generator's seed is not at hand")
