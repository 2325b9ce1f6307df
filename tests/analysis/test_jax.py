"""Shapes of JAX trainer: each is clean as it stands, and gives just these findings after one edit."""

import pytest

from tests.rules.linting import codes, concise, lint, write

IMPORTS = """
import dataclasses, functools, json, os, pickle, time, typing
import acme, clu.checkpoint, grain, jax, optax
import equinox as eqx
import flax.linen as nn
import haiku as hk
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
from flax import jax_utils, nnx, serialization, struct
from flax.training import checkpoints, train_state
"""

SCRIPTS = {}
SCRIPTS["loose"] = """
def loss(weights, key):
    return ((jax.random.normal(key, (4,)) - weights["w"]) ** 2).mean()

def main(seed):
    key = jax.random.key(seed)
    weights = {"w": jnp.zeros(4)}
    mean = weights
    rule = optax.adam(0.1)
    moments, first = rule.init(weights), 0
    if os.path.exists("last.pkl"):
        with open("last.pkl", "rb") as file:
            saved = pickle.load(file)
        weights = saved["weights"]
        moments = saved["moments"]
        mean = saved["mean"]
        key = jax.random.wrap_key_data(saved["key"])
        first = saved["step"] + 1
    for step in range(first, 100):
        key, sub = jax.random.split(key)
        grads = jax.grad(loss)(weights, sub)
        updates, moments = rule.update(grads, moments)
        weights = optax.apply_updates(weights, updates)
        mean = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, mean, weights)
        tree = {"weights": weights, "step": step}
        tree["moments"] = jax.device_get(moments)
        tree["mean"] = mean
        tree["key"] = np.asarray(jax.random.key_data(key))
        with open("last.pkl", "wb") as file:
            pickle.dump(tree, file)

main(0)
"""
SCRIPTS["subclass"] = """
class State(train_state.TrainState):
    stats: typing.Any
    mean: typing.Any = None
    key: typing.Any = None

class Net(nn.Module):
    width: int

def step(state, batch):
    key, sub = jax.random.split(state.key)
    def loss(weights):
        out, stats = state.apply_fn({"params": weights, "stats": state.stats}, batch, rngs={"dropout": sub})
        return out.mean(), stats
    (value, stats), grads = jax.value_and_grad(loss, has_aux=True)(state.params)
    state = state.apply_gradients(grads=jax.lax.pmean(grads, "i"), stats=stats, key=key)
    return state.replace(mean=optax.incremental_update(state.params, state.mean, 0.1)), value

def restore(folder, state):
    return checkpoints.restore_checkpoint(folder, state)

def train(config):
    net = Net(4)
    made = net.init(jax.random.PRNGKey(0), jnp.ones(4))
    state = State.create(apply_fn=net.apply, params=made["params"], tx=optax.adamw(0.1), stats=made["stats"],
                         mean=made["params"], key=jax.random.PRNGKey(1))
    state = restore(config.folder, state)
    first = int(state.step)
    state = jax_utils.replicate(state)
    parallel = jax.pmap(functools.partial(step), axis_name="i")
    for index in range(first, config.steps):
        state, value = parallel(state, acme.batch(index))
        if index % 10 == 0:
            checkpoints.save_checkpoint(config.folder, jax_utils.unreplicate(state), index)
"""
SCRIPTS["trainer"] = """
class Trainer:
    def __init__(self, folder):
        self.net = nn.Dense(4)
        self.key = jax.random.PRNGKey(0)
        self.manager = ocp.CheckpointManager(folder, ocp.PyTreeCheckpointer())
        weights = self.net.init(self.key, jnp.ones(4))
        self.state = train_state.TrainState.create(apply_fn=self.net.apply, params=weights, tx=optax.lion(0.1))
        self.first = 0

    def resume(self):
        newest = self.manager.latest_step()
        if newest is not None:
            saved = self.manager.restore(newest, items={"state": self.state, "key": self.key})
            self.state = saved["state"]
            self.key = saved["key"]
            self.first = newest + 1

    def epoch(self, batches):
        for batch in batches:
            self.key, sub = jax.random.split(self.key)
            grads = jax.grad(lambda w: self.net.apply(w, batch, rngs={"noise": sub}).sum())(self.state.params)
            self.state = self.state.apply_gradients(grads=grads)

    def fit(self, batches):
        self.resume()
        for epoch in range(self.first, 10):
            self.epoch(batches)
            self.manager.save(epoch, {"state": self.state, "key": self.key})

Trainer("out").fit(acme.batches())
"""
SCRIPTS["record"] = """
class Carry(typing.NamedTuple):
    weights: typing.Any
    moments: typing.Any
    key: typing.Any

net = hk.transform(acme.forward)
rule = optax.chain(optax.clip(1.0), optax.sgd(0.1, momentum=0.9))

def inner(carry, batch):
    key, sub = jax.random.split(carry.key)
    value, grads = jax.value_and_grad(net.apply)(carry.weights, sub, batch)
    updates, moments = rule.update(grads, carry.moments)
    return Carry(optax.apply_updates(carry.weights, updates), moments, key), value

def epoch(carry, batches):
    return jax.lax.scan(inner, carry, batches)

weights = net.init(jax.random.key(0), jnp.ones(3))
carry, done = Carry(weights, rule.init(weights), jax.random.key(1)), 0
writer = ocp.StandardCheckpointer()
if os.path.exists("/out/last"):
    carry, done = writer.restore("/out/last", (carry, 0))
for number in range(done, 9):
    carry, losses = epoch(carry, acme.batches())
    writer.save("/out/last", (carry, number + 1), force=True)
writer.wait_until_finished()
"""
SCRIPTS["equinox"] = """
class Net(eqx.Module):
    layer: eqx.nn.Linear
    def __init__(self, key):
        self.layer = eqx.nn.Linear(2, 2, key=key)
    def __call__(self, x):
        return self.layer(x)

@eqx.filter_value_and_grad
def loss(net, x):
    return jax.vmap(net)(x).sum()

def train_epoch(net, moments, rule, key):
    for rows in jax.random.permutation(key, 64).reshape(8, 8):
        value, grads = loss(net, acme.DATA[rows])
        updates, moments = rule.update(grads, moments, net)
        net = eqx.apply_updates(net, updates)
    return net, moments

def main(config):
    key = jax.random.PRNGKey(3)
    net = Net(key)
    rule = getattr(optax, config.name)(config.rate)
    rule = optax.adam(0.1)
    moments, first = rule.init(eqx.filter(net, eqx.is_array)), 0
    if config.resume:
        net, moments, first = eqx.tree_deserialise_leaves("run.eqx", (net, moments, 0))
    for epoch in range(first, 10):
        order = jax.random.fold_in(key, epoch)
        net, moments = train_epoch(net, moments, rule, order)
        eqx.tree_serialise_leaves("run.eqx", (net, moments, epoch + 1))
"""
SCRIPTS["nnx"] = """
class Net(nnx.Module):
    def __init__(self, rngs):
        self.layer = nnx.Linear(2, 2, rngs=rngs)

net = Net(nnx.Rngs(0))
solver = nnx.Optimizer(net, optax.adam(0.1), wrt=nnx.Param)
loader = grain.DataLoader(data_source=acme.rows(), sampler=acme.sampler())
batches = iter(loader)
with ocp.CheckpointManager("/out") as manager:
    first = manager.latest_step() or 0
    if first:
        saved = manager.restore(first, args=ocp.args.Composite(
            net=ocp.args.StandardRestore(nnx.state(net)),
            solver=ocp.args.StandardRestore(nnx.state(solver)),
            data=grain.checkpoint.CheckpointRestore(batches),
        ))
        nnx.update(net, saved.net)
        nnx.update(solver, saved.solver)
    for step in range(first, 100):
        batch = next(batches)
        solver.update(net, nnx.grad(lambda net: net(batch).sum())(net))
        manager.save(step + 1, args=ocp.args.Composite(
            net=ocp.args.StandardSave(nnx.state(net)),
            solver=ocp.args.StandardSave(nnx.state(solver)),
            data=grain.checkpoint.CheckpointSave(batches),
        ))
"""
SCRIPTS["split"] = """
net = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
solver = nnx.Optimizer(net, optax.adam(0.1), wrt=nnx.Param)
graph, state = nnx.split((net, solver))
saver, first = ocp.PyTreeCheckpointer(), 0
if os.path.exists("/out/last"):
    saved = saver.restore("/out/last", item={"state": state, "step": 0})
    state = saved["state"]
    first = saved["step"]

@jax.jit
def update(state, batch):
    net, solver = nnx.merge(graph, state)
    solver.update(net, nnx.grad(lambda net: net(batch).sum())(net))
    return nnx.state((net, solver))

for step in range(first, 100):
    state = update(state, acme.batch(step))
    saver.save("/out/last", {"state": state, "step": step + 1}, force=True)
"""
SCRIPTS["dict"] = """
rule = optax.adam(optax.cosine_decay_schedule(0.1, 100))
weights = {"w": jnp.zeros(3)}
state = {"weights": weights, "moments": rule.init(weights), "step": 0}

def update(state, batch):
    grads = jax.grad(acme.loss)(state["weights"], batch)
    updates, moments = rule.update(grads, state["moments"])
    return {**state, "weights": optax.apply_updates(state["weights"], updates), "moments": moments}

if os.path.exists("last.msgpack"):
    with open("last.msgpack", "rb") as file:
        raw = serialization.msgpack_restore(file.read())
    state = serialization.from_state_dict(state, raw)
while state["step"] < 100:
    state = update(state, acme.batch(state["step"]))
    state["step"] += 1
    with open("last.msgpack", "wb") as file:
        file.write(serialization.to_bytes(state))
"""
SCRIPTS["handed in"] = """
def fit(state, folder, batches):
    key = jax.random.PRNGKey(0)
    state = checkpoints.restore_checkpoint(folder, state)
    for step in range(int(state.step), 100):
        sub = jax.random.fold_in(key, step)
        state = state.apply_gradients(grads=jax.grad(acme.loss)(state.params, sub))
        checkpoints.save_checkpoint(folder, state, step)
"""
SCRIPTS["files"] = """
class State(train_state.TrainState):
    noise: typing.Any
    mean: typing.Any

    def spread(self):
        return jax_utils.replicate(self).replace(noise=jax.random.split(self.noise, 8))

def write(folder, state):
    state = jax_utils.unreplicate(state)
    parts = {"weights": state.params, "moments": state.opt_state, "mean": state.mean, "noise": state.noise}
    for name, part in parts.items():
        with open(os.path.join(folder, name + ".msgpack"), "wb") as file:
            file.write(serialization.to_bytes(part))
    with open(os.path.join(folder, "progress.json"), "w") as file:
        json.dump({"step": state.step.item()}, file)

def part_of(folder, name, like):
    with open(os.path.join(folder, name + ".msgpack"), "rb") as file:
        return serialization.from_bytes(like, file.read())

def read(folder, state):
    with open(os.path.join(folder, "progress.json")) as file:
        step = json.load(file)["step"]
    weights, moments = part_of(folder, "weights", state.params), part_of(folder, "moments", state.opt_state)
    state = state.replace(mean=part_of(folder, "mean", state.mean))
    state = state.replace(noise=part_of(folder, "noise", state.noise))
    return state.replace(step=step, params=weights, opt_state=moments), step

def update(state, batch):
    sub, noise = jax.random.split(state.noise)
    grads = jax.grad(lambda weights: state.apply_fn(batch, params=weights, dropout_rng=sub).sum())(state.params)
    return state.apply_gradients(grads=grads, noise=noise)

def main(args):
    net = acme.pretrained(args.name)
    state = State.create(apply_fn=net.__call__, params=net.params, tx=optax.adamw(0.1), noise=jax.random.key(0),
                         mean=net.params)
    first = 0
    if args.resume:
        state, first = read(args.folder, state)
    state = state.spread()
    for step in range(first, 100):
        state = jax.pmap(update)(state, acme.batch(step))
        if step < 10:
            state = state.replace(mean=state.params)
        elif step % 2:
            state = state.replace(mean=jax.tree.map(lambda a, b: a + b, state.mean, state.params))
        write(args.folder, state)
"""
SCRIPTS["two networks"] = """
@struct.dataclass
class Players:
    maker: train_state.TrainState
    judge: train_state.TrainState

def player(seed):
    net = nn.Dense(2)
    return train_state.TrainState.create(apply_fn=net.apply, params=net.init(jax.random.key(seed), 0), tx=optax.adam(1))

def play(own, other, batch):
    grads = jax.grad(lambda weights: other.apply_fn(other.params, own.apply_fn(weights, batch)).sum())(own.params)
    return jax.lax.cond(jnp.isfinite(grads), lambda: own.apply_gradients(grads=grads), lambda: own)

both, first, best = Players(player(0), player(1)), 0, 0.0
manager = ocp.CheckpointManager("/out")
try:
    saved = manager.restore(manager.latest_step(), args=ocp.args.Composite(
        both=ocp.args.StandardRestore(jax.tree.map(ocp.utils.to_shape_dtype_struct, both)),
        more=ocp.args.JsonRestore()))
    both, first = saved.both, saved.more["epoch"] + 1
    best = saved.more["best"]
except FileNotFoundError:
    pass
for epoch in range(first, 9):
    for batch in acme.batches():
        both = both.replace(maker=play(both.maker, both.judge, batch))
        both = dataclasses.replace(both, judge=play(both.judge, both.maker, batch))
    score = float(both.maker.apply_fn(both.maker.params, acme.HELD_OUT).mean())
    if score > best:
        best = score
        checkpoints.save_checkpoint("/best", both.maker.params, epoch)
    manager.save(epoch, args=ocp.args.Composite(
        both=ocp.args.StandardSave(both), more=ocp.args.JsonSave({"epoch": epoch, "best": best})))
manager.close()
"""


def drop(*lines):
    return dict.fromkeys(lines, "pass")


def before_loop(line):
    return {"    for step": f"    {line}\n    for step"}


def without_file(name):
    read = f'state = state.replace({name}=part_of(folder, "{name}", state.{name}))'
    return {f', "{name}": state.{name}': "", **drop(read)}


NO_MOMENTS = drop('moments = saved["moments"]', 'tree["moments"] = jax.device_get(moments)')
NO_KEY = drop('key = jax.random.wrap_key_data(saved["key"])', 'tree["key"] = np.asarray(jax.random.key_data(key))')
NO_MEAN = drop('mean = saved["mean"]', 'tree["mean"] = mean')
RESTORE = "state = restore(config.folder, state)"
NO_DATA = {
    "data=grain.checkpoint.CheckpointRestore(batches),": "",
    "data=grain.checkpoint.CheckpointSave(batches),": "",
}
NO_SOLVER = {
    "solver=ocp.args.StandardRestore(nnx.state(solver)),": "",
    "solver=ocp.args.StandardSave(nnx.state(solver)),": "",
    **drop("nnx.update(solver, saved.solver)"),
}
WEIGHTS_ONLY = {
    'carry, done = writer.restore("/out/last", (carry, 0))': 'weights, key, done = writer.restore("/out/last", '
    "(weights, carry.key, 0))\n    carry = carry._replace(weights=weights, key=key)",
    "(carry, number + 1)": "(carry.weights, carry.key, number + 1)",
}
NNX_MEAN = {
    "    for step": "    mean = nnx.state(net)\n    for step",
    "        manager.save(": "        mean = jax.tree.map(acme.blend, mean, nnx.state(net))\n        manager.save(",
}
SAVED_FIRST = "step}, force=True)\n    state = update(state, acme.batch(step))"
BY_CLU = {
    RESTORE: "keeper = clu.checkpoint.Checkpoint(config.folder)\n    state = keeper.restore_or_initialize(state)",
    "checkpoints.save_checkpoint(config.folder, jax_utils.unreplicate(state), index)": "keeper.save(state)",
}
STATISTICS = {
    **before_loop("net = nn.BatchNorm(); stats = net.init(key, 0)['batch_stats']"),
    "grads = jax.grad(loss)": "grads, stats = jax.grad(lambda w, k: net.apply(w, stats, k), has_aux=True)",
}
# None stands for a run that does not resume.
EDITS = [
    *((name, {}, "") for name in SCRIPTS),
    ("loose", NO_MOMENTS, "RSM301"),
    ("loose", {**NO_MOMENTS, "adam(0.1)": "sgd(0.1)"}, ""),
    ("loose", {**NO_MOMENTS, "adam(0.1)": "sgd(0.1, 0.9)"}, "RSM301"),
    ("loose", {**NO_MOMENTS, "adam(0.1)": "sgd(optax.linear_schedule(1, 0, 9))"}, "RSM301"),
    ("loose", {**NO_MOMENTS, "adam(0.1)": "sgd(lambda count: 1 / count)"}, "RSM301"),
    ("loose", {**NO_MOMENTS, "optax.adam(0.1)": "optax.chain(optax.clip(1), optax.sgd(0.1))"}, ""),
    ("loose", {**NO_MOMENTS, "optax.adam(0.1)": "getattr(optax, acme.NAME)(0.1)"}, "RSM301"),
    ("loose", {**NO_MOMENTS, "optax.adam(": "optax.inject_hyperparams(optax.adam)("}, "RSM301"),
    ("loose", {**NO_MOMENTS, "pickle.dump(tree, file)": "pickle.dump(tree, file); acme.keep(moments)"}, ""),
    ("loose", drop('moments = saved["moments"]'), "RSM305"),
    ("loose", {'moments = saved["moments"]': "moments = rule.init(weights)"}, "RSM305"),
    ("loose", {'moments = saved["moments"]': 'moments = acme.shard(saved["moments"])'}, ""),
    ("loose", {'moments = saved["moments"]': 'moments = acme.read("moments", like=moments)'}, ""),
    ("loose", {'moments = saved["moments"]': 'moments = saved["optimizer"]'}, "RSM306"),
    ("loose", drop('weights = saved["weights"]'), "RSM305"),
    ("loose", NO_KEY, "RSM203"),
    ("loose", {**NO_KEY, "    for step": "    key = jax.random.fold_in(key, first)\n    for step"}, ""),
    ("loose", {**NO_KEY, "jax.random.key(seed)": "jax.random.key(int(time.time()))"}, ""),
    ("loose", {**NO_KEY, "jax.random.key(seed)": "acme.key()"}, ""),
    ("loose", {**NO_KEY, "key, sub = jax.random.split(key)": "sub = jax.random.fold_in(key, step)"}, ""),
    ("loose", {**NO_KEY, "key, sub = jax.random.split(key)": "sub = key = jax.random.fold_in(key, step)"}, "RSM203"),
    ("loose", {**NO_KEY, "(weights, sub)": "(weights, jax.random.key(step))"}, ""),
    (
        "loose",
        {**NO_KEY, "    for step": "    for _ in range(first):\n        key, _ = jax.random.split(key)\n    for step"},
        "",
    ),
    ("loose", drop('key = jax.random.wrap_key_data(saved["key"])'), "RSM305"),
    ("loose", NO_MEAN, "RSM304"),
    ("loose", {'mean = saved["mean"]': "mean = weights", **drop('tree["mean"] = mean')}, "RSM304"),
    ("loose", drop('mean = saved["mean"]'), "RSM305"),
    ("loose", {'saved["step"] + 1': 'saved["step"]'}, "RSM402"),
    ("loose", {"    for step": "    moments = rule.init(weights)\n    for step"}, "RSM307"),
    ("subclass", {RESTORE: "restore(config.folder, state)"}, "RSM705"),
    ("subclass", {"restore_checkpoint(folder, state)": "restore_checkpoint(folder, None) or state"}, "RSM706"),
    ("subclass", {"first = int(state.step)": "first = 0"}, "RSM401"),
    ("subclass", {"replicate(state)\n": "replicate(state.replace(opt_state=state.tx.init(state.params)))\n"}, "RSM307"),
    ("subclass", {"jax_utils.unreplicate(state)": "jax.tree.map(lambda x: x[0], state)"}, ""),
    ("subclass", {"jax_utils.unreplicate(state)": "acme.gather(state)"}, ""),
    ("subclass", {RESTORE: RESTORE + "\n    state = jax.tree.map(jax.device_put, state, acme.layout())"}, ""),
    ("subclass", {RESTORE: RESTORE + "\n    state = acme.place(state)"}, ""),
    ("trainer", {', "key": self.key': "", **drop('self.key = saved["key"]')}, "RSM203"),
    ("trainer", {'saved["state"]': 'self.state.replace(params=saved["state"].params)'}, "RSM305"),
    ("trainer", {"newest + 1": "newest"}, "RSM402"),
    ("trainer", drop("self.first = newest + 1"), "RSM401"),
    ("trainer", {', items={"state": self.state, "key": self.key}': ""}, "RSM706"),
    ("trainer", {", ocp.PyTreeCheckpointer()": ", ocp.AsyncCheckpointer(ocp.PyTreeCheckpointHandler())"}, "RSM507"),
    ("record", {"writer.wait_until_finished()": ""}, "RSM507"),
    ("record", {'"/out/last", (carry, 0))': '"/out/last")'}, "RSM706"),
    ("record", WEIGHTS_ONLY, "RSM301"),
    ("record", {**WEIGHTS_ONLY, ", momentum=0.9": ""}, ""),
    ("record", {"number + 1": "number"}, "RSM402"),
    ("equinox", {"net, moments, first =": "net, _, first ="}, "RSM305"),
    ("equinox", {"net, moments, first = ": ""}, "RSM705"),
    ("equinox", {"order = jax.random.fold_in(key, epoch)": "key, order = jax.random.split(key)"}, "RSM203"),
    ("equinox", {"    rule = optax.adam(0.1)\n": ""}, ""),
    ("nnx", NO_DATA, "RSM102"),
    ("nnx", {"data=grain.checkpoint.CheckpointRestore(batches),": ""}, "RSM103"),
    ("nnx", {**NO_DATA, "acme.sampler()": "acme.sampler(), first=first", "iter(loader)": "iter(loader[9:])"}, ""),
    (
        "nnx",
        {
            "grain.checkpoint.CheckpointSave(batches)": "ocp.args.JsonSave(batches.get_state())",
            "grain.checkpoint.CheckpointRestore(batches)": "ocp.args.JsonRestore()",
            "nnx.update(net, saved.net)": "nnx.update(net, saved.net); batches.set_state(saved.data)",
        },
        "",
    ),
    ("nnx", NO_SOLVER, "RSM301"),
    ("nnx", {**NO_SOLVER, "adam": "sgd"}, ""),
    ("nnx", drop("nnx.update(solver, saved.solver)"), "RSM305"),
    ("nnx", {"nnx.update(net, saved.net)": "net = nnx.merge(nnx.graphdef(net), saved.net)"}, ""),
    ("nnx", {"nnx.update(net, saved.net)": "net = nnx.merge(nnx.split(net)[0], saved.net)"}, ""),
    ("split", {'state = saved["state"]': "pass"}, "RSM305 RSM305"),
    ("dict", {"serialization.from_state_dict(state, raw)": "raw"}, "RSM706"),
    ("dict", {"state = serialization.from_state_dict": "serialization.from_state_dict"}, "RSM705"),
    ("subclass", {RESTORE: "state = state.replace(params=restore(config.pretrained, state).params)"}, None),
    ("subclass", {RESTORE: "pass"}, "RSM305"),
    ("subclass", {RESTORE: "pass", "first = int(state.step)": "first = 0"}, None),
    (
        "loose",
        NO_MOMENTS | before_loop("moments = jax.tree.map(acme.second, moments, np.load('m'))"),
        "",
    ),
    (
        "loose",
        NO_KEY | before_loop("key = jax.random.split(key, jax.device_count())"),
        "RSM203",
    ),
    ("nnx", NNX_MEAN, "RSM304"),
    ("split", {"    state = update(state, acme.batch(step))\n": "", "step + 1}, force=True)": SAVED_FIRST}, ""),
    ("subclass", {RESTORE: "state = acme.restore(config.folder, state)"}, None),
    ("files", without_file("mean"), "RSM304"),
    ("files", without_file("noise"), "RSM203"),
    ("loose", STATISTICS, "RSM312"),
    ("files", {", opt_state=moments": ""}, "RSM305"),
    ("files", {"state, first = read": "_, first = read"}, "RSM305 RSM305 RSM305"),
    ("two networks", {"= saved.both,": "= both.replace(maker=saved.both.maker),"}, "RSM305 RSM305"),
    ("two networks", {'["epoch"] + 1': '["epoch"]'}, "RSM402"),
    ("two networks", {'["epoch"] + 1': '["epochs"] + 1'}, "RSM306"),
    ("subclass", BY_CLU, ""),
    ("subclass", BY_CLU | {"first = int(state.step)": "first = 0"}, "RSM401"),
    ("trainer", {'items={"state"': 'items={"more": 0, "state"'}, "RSM306"),
    ("handed in", {"sub = jax.random.fold_in(key, step)": "key, sub = jax.random.split(key)"}, "RSM203"),
    ("handed in", {"int(state.step), 100": "100"}, "RSM401"),
]


@pytest.mark.parametrize(("name", "edits", "expected"), EDITS)
def test_findings(tmp_path, name, edits, expected):
    text = SCRIPTS[name]
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    report = lint([write(tmp_path, {"train.py": IMPORTS + text})])
    assert " ".join(codes(report)) == (expected or ""), concise(report)
    assert expected or any(run.resumes for run in report.runs) == (expected is not None)
    assert not any("state_dict()" in finding.help for finding in report.findings)
