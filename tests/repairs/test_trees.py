"""The repairs of JAX scripts: what they write, and where they decline."""

import pytest

import resumelint
from tests.rules.linting import write

SCRIPT = """\
import os
import equinox as eqx
import grain, jax, optax
import jax.numpy as jnp
import orbax.checkpoint as ocp

rule = optax.adam(0.1)
slope = {{"a": jnp.zeros(2)}}
moments = rule.init(slope)
{before}
options = ocp.CheckpointManagerOptions(enable_async_checkpointing=False)
manager = ocp.CheckpointManager("/saves", options=options)
first = 0
newest = manager.latest_step()
if newest is not None:
    {restore}
for turn in range(first, 14):
    {inside}
    grads = jax.grad(lambda s: ((s["a"] - aim) ** 2).sum())(slope)
    change, moments = rule.update(grads, moments)
    slope = optax.apply_updates(slope, change)
    {after}
    {save}
"""
TREE = '{"slope": slope, "moments": moments}'
TAKE = '\n    slope = saved["slope"]\n    moments = saved["moments"]'
LOAD = f"saved = manager.restore(newest, args=ocp.args.StandardRestore({TREE})){TAKE}"
PARTS = {
    "before": "",
    "restore": f"{LOAD}\n    first = newest + 1",
    "inside": "aim = 3",
    "after": "pass",
    "save": f"manager.save(turn, args=ocp.args.StandardSave({TREE}))",
}
DRAWS = "key, part = jax.random.split(key); aim = jax.random.normal(part, (2,))"
ITEMS = "ocp.args.Composite(slope=ocp.args.Standard{0}(slope), moments=ocp.args.Standard{0}(moments))"
REPAIRED = {
    "average": (
        {"before": "mean = slope", "after": "mean = optax.incremental_update(slope, mean, 0.1)"},
        ("RSM304", "unsafe", 'mean = saved["mean"]'),
    ),
    "raw key": (
        {"before": "key = jax.random.PRNGKey(0)", "inside": DRAWS},
        ("RSM203", "unsafe", 'key = saved["key"]'),
    ),
    "entry not taken": (
        {"restore": PARTS["restore"].replace('\n    moments = saved["moments"]', "")},
        ("RSM305", "safe", 'moments = saved["moments"]'),
    ),
    "numbered by finished turns": (
        {"restore": LOAD, "save": PARTS["save"].replace("turn", "turn + 1")},
        ("RSM401", "safe", "first = newest\n"),
    ),
    "finished turn again": (
        {
            "restore": 'slope, moments, last = eqx.tree_deserialise_leaves("a", (slope, moments, 0))\n    first = last',
            "save": 'eqx.tree_serialise_leaves("a", (slope, moments, turn))',
        },
        ("RSM402", "safe", "first = last + 1\n"),
    ),
    "iterator": (
        {
            "before": "aims = iter(grain.MapDataset.range(9).shuffle(seed=1).repeat().batch(2).to_iter_dataset())",
            "inside": "aim = next(aims)",
            "restore": f"saved = manager.restore(newest, args={ITEMS.format('Restore')}){TAKE}\n    first = newest + 1",
            "save": f"manager.save(turn, args={ITEMS.format('Save')})",
        },
        ("RSM102", "unsafe", "data=grain.checkpoint.CheckpointRestore(aims)"),
    ),
}
DECLINED = {
    "typed key": ({"before": "key = jax.random.key(0)", "inside": DRAWS}, "RSM203"),
    "numbered otherwise": ({"restore": LOAD, "save": PARTS["save"].replace("turn", "turn * 10")}, "RSM401"),
    "average made after the restore": (
        {
            "restore": PARTS["restore"] + "\nmean = slope",
            "after": "mean = optax.incremental_update(slope, mean, 0.1)",
        },
        "RSM304",
    ),
}


def repaired(folder, parts):
    write(folder, {"train.py": SCRIPT.format_map(PARTS | parts)})
    return resumelint.fix(folder, resumelint.Options(no_cache=True, isolated=True, jobs=1), unsafe=True)


@pytest.mark.parametrize(("parts", "expected"), REPAIRED.values(), ids=REPAIRED)
def test_a_repair_follows_the_form_of_the_script(tmp_path, parts, expected):
    code, applicability, text = expected
    report = repaired(tmp_path, parts)
    assert [(each.code, each.fix.applicability) for each in report.fixed] == [(code, applicability)]
    assert (report.findings, report.errors) == ((), ())
    assert text in (tmp_path / "train.py").read_text()


@pytest.mark.parametrize(("parts", "code"), DECLINED.values(), ids=DECLINED)
def test_it_declines_where_no_edit_is_sure(tmp_path, parts, code):
    report = repaired(tmp_path, parts)
    assert (report.changes, report.errors) == ({}, ())
    assert [(each.code, bool(each.no_fix.instead)) for each in report.findings] == [(code, True)]
