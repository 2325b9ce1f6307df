"""What to write where a repair declines, and has nothing more exact to show."""

from collections.abc import Sequence

from resumelint.checks.hazard import Hazard
from resumelint.repairs._random_state import generator_code
from resumelint.repairs._state_methods import copying
from resumelint.repairs._syntax import plain_name, plus
from resumelint.run.counters import Counter
from resumelint.run.discards import Dropped
from resumelint.run.fit_losses import Loss, LostOptimizer, Restart
from resumelint.run.fits import has_compiled_model
from resumelint.run.lags import Lag
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.run.trees import keeps_trees
from resumelint.trace.events import Kind
from resumelint.trace.values import DictValue, Lineage, ListValue, Value

_KEEP = '# before each save\n{saved}["{key}"] = {take}\n# on a resume, once `{name}` is set up\n{put}'
_VALUE = '# before each save\n{saved}["{key}"] = {name}\n# on a resume\n{name} = {loaded}.get("{key}", {name})'
_NEXT_TURN = (
    '{saved}["next_{turn}"] = {turn} + 1  # once it is finished\n'
    'for {turn} in range({loaded}["next_{turn}"], ...):\n    ...'
)
_SET_EPOCH = "# at the start of each epoch, with the restored epoch\n{name}.set_epoch(epoch)"
_OWN_GENERATOR = "# where `{name}` is built\ngenerator=torch.Generator().manual_seed(seed)"
_WRITE_ASIDE = 'torch.save({saved}, f"{{path}}.tmp")\nos.replace(f"{{path}}.tmp", path)'
_TEMPLATES = {
    "enumerate-restarts": "for index, batch in enumerate({name}, start=batches_done):\n    ...\nbatches_done = 0",
    "load-after-iter": "{put}\nbatches = iter({name})  # only after the load",
    "skip-every-epoch": "for epoch in range(first_epoch, epochs):\n"
    "    skipped = batches_done if epoch == first_epoch else 0\n"
    "    for batch in itertools.islice({name}, skipped, None):\n        ...",
    "sampler-not-stateful": "# at the start of each epoch\n{name}.sampler.generator.manual_seed(seed + epoch)",
    "seedable-sampler-not-saved": _SET_EPOCH,
    "set-epoch-missing": _SET_EPOCH,
    "shared-generator": "from torchdata.stateful_dataloader.sampler import RandomSampler\n"
    "sampler = RandomSampler(dataset, generator={generator})\n"
    "{name} = StatefulDataLoader(dataset, sampler=sampler, generator=torch.Generator().manual_seed(seed))",
    "reseed-after-restore": "...  # seed first\n{put}",
    "rng-restored-before-iter": _OWN_GENERATOR,
    "saved-not-restored": "# on a resume, once `{name}` is set up\n{put}",
    "loader-not-restored": "# on a resume, before the first pass\n{put}",
    "scheduler-built-after-load": '{name} = ...\n{optimizer}.load_state_dict({loaded}["optimizer"])  # after it',
    "saved-before-scheduler-step": "{name}.step()\n...  # then build and save the checkpoint",
    "counter-not-restored": _VALUE,
    "best-metric-reset": _VALUE,
    "attribute-not-saved": _VALUE,
    "epoch-off-by-one": _NEXT_TURN,
    "weights-only-crash": "torch.load(..., weights_only=False)  # only for files that you trust",
    "latest-by-string-sort": 'max(paths, key=lambda path: int(re.findall(r"\\d+", str(path))[-1]))',
    "rotation-deletes-newest": 'sorted(paths, key=lambda path: int(re.findall(r"\\d+", str(path))[-1]))',
    "non-atomic-overwrite": _WRITE_ASIDE,
    "partial-checkpoint-chosen": _WRITE_ASIDE,
    "async-save-not-awaited": "{saved} = copy.deepcopy({saved})  # if another thread saves it\n"
    "...  # and wait for the last save before the script ends",
    "weights-only-resume": "...  # write whole checkpoints, and pass their path to the call that trains",
    "load-before-prepare": "{name} = accelerator.prepare({name})  # or register_for_checkpointing\n"
    "accelerator.load_state(...)  # only after that",
}


def by_hand(rule: str, run: Run, hazard: Hazard) -> str:
    """Code for the finding of the rule with this name, in the user's own names as far as the hazard knows them."""
    state = hazard.subject if isinstance(hazard.subject, State) else None
    if rule == "restore-without-target":
        return f"{hazard.fields['name']} = {hazard.fields['restore']}(...)  # with the fresh state as its target"
    if keeps_trees(run):
        return _for_tree(hazard)
    if has_compiled_model(run):
        return _for_compiled_model(hazard)
    if rule not in _TEMPLATES and state is None:
        return ""
    name = hazard.fields.get("name", "loader")
    saved = _dict_name(run, [run.checkpoint.value] if run.checkpoint else [])
    loaded = _dict_name(run, run.loaded)
    keys = [entry.keys[-1] for _, entry in state.saves if entry.keys] if state else []
    is_global = state is not None and state.role == "rng"
    key = next((each for each in keys if isinstance(each, str)), plain_name(name) + "_rng" * is_global)
    take, put = _state_code(state, name, f'{loaded}["{key}"]')
    words = {"generator": "generator", "optimizer": "optimizer", "turn": "epoch", **hazard.fields}
    words |= {"name": name, "saved": saved, "loaded": loaded, "key": key, "take": take, "put": put}
    if rule == "counter-not-restored" and isinstance(hazard.subject, Counter) and hazard.subject.cell is None:
        return _NEXT_TURN.format_map(words | {"turn": hazard.subject.name})  # its loop would overwrite an assignment
    return _TEMPLATES.get(rule, _KEEP).format_map(words)


def _dict_name(run: Run, dicts: Sequence[Value | None]) -> str:
    names = (event.place.code for event in run.timeline.events(Kind.ASSIGN) if event.value in dicts)
    return next((name for name in names if name.replace(".", "_").isidentifier()), "checkpoint")


def _state_code(state: State | None, name: str, data: str) -> tuple[str, str]:
    if state and (code := generator_code(state, data)):
        return code
    if state and isinstance(state.value, DictValue | ListValue):
        return name, copying(state.value, name, data)
    return f"{name}.state_dict()", f"{name}.load_state_dict({data})"


def _for_tree(hazard: Hazard) -> str:
    name = hazard.fields.get("name", "")
    if isinstance(hazard.detail, Lag):
        return f"{plus('saved_number', -hazard.detail.turns)}  # as the start of the loop"
    if isinstance(hazard.detail, Dropped):
        return f"{name} = {hazard.place.callee}(...)"
    subject = hazard.subject
    is_rebound = isinstance(subject, Counter) or (isinstance(subject, State) and isinstance(subject.value, Lineage))
    return f'{name} = restored["{plain_name(name)}"]  # and in the saved tree and the target' if is_rebound else ""


def _for_compiled_model(hazard: Hazard) -> str:
    if isinstance(hazard.detail, Restart):
        return "model.fit(..., epochs=total_epochs, initial_epoch=finished_epochs)"
    if isinstance(hazard.detail, LostOptimizer) and hazard.detail.how is Loss.UNBUILT:
        return "model.compile(...)\nmodel.optimizer.build(model.trainable_variables)\nmodel.load_weights(path)"
    if isinstance(hazard.detail, LostOptimizer):
        return "model = keras.models.load_model(path)  # on a resume; compile only a new model"
    if hazard.variant == "saver":
        return "ModelCheckpoint(..., save_best_only=True, initial_value_threshold=best_so_far)"
    return ""
