"""`verify` on real JAX and Keras."""

import os
import shutil
import subprocess
import sys

import pytest

import resumelint

pytestmark = pytest.mark.training

JAX = """
import functools, os, pickle, sys
import jax, numpy as np

data = np.random.default_rng(0).normal(size=(12, 1, 6, 4)).astype("float32")
params = {"b": jax.numpy.zeros(2), "w": jax.random.normal(jax.random.key(0), (4, 2))}
if "by-hand" not in sys.argv:
    import optax
    tx = optax.chain(optax.clip(1.0), optax.adam(0.05))
state = {"params": params, "slots": () if "by-hand" in sys.argv else tx.init(params), "key": jax.random.PRNGKey(1)}


def loss(params, x, key):
    return ((x @ params["w"] + params["b"] - jax.random.normal(key, (6, 2))) ** 2).mean()


gradient = jax.jit(jax.grad(loss))


def train(state, x, learn=True):
    key, noise = jax.random.split(state["key"])
    if not learn:
        return loss(state["params"], x, noise)
    grads = gradient(state["params"], x, noise)
    if "by-hand" in sys.argv:
        return {**state, "key": key, "params": jax.tree.map(lambda p, g: p - 0.1 * g, state["params"], grads)}
    updates, slots = tx.update(grads, state["slots"])
    return {"params": optax.apply_updates(state["params"], updates), "slots": slots, "key": key}


start = 0
if os.path.exists("last.pkl"):
    with open("last.pkl", "rb") as file:
        saved, start = pickle.load(file)
    state = {name: state[name] if name in sys.argv else saved[name] for name in state}

jitted = jax.jit(train, static_argnames="learn", donate_argnums=0)
step = lambda state, x: jitted(state, x[0], learn=True)
if "eager" in sys.argv:
    step = lambda state, x: train(state, x[0])
if "scan" in sys.argv:
    step = lambda state, x: jax.lax.scan(lambda state, x: (train(state, x), None), state, x)[0]
if "ahead" in sys.argv:
    compiled = jax.jit(train).lower(state, data[0, 0]).compile()
    step = lambda state, x: compiled(state, x[0])
if "pmap" in sys.argv:
    mapped = jax.pmap(train)
    step = lambda state, x: jax.tree.map(lambda a: a[0], mapped(jax.tree.map(lambda a: a[None], state), x))
if "unseen" in sys.argv:
    step = lambda state, x: jax.tree.map(lambda a: a * 2, state)
for number in range(start, len(data)):
    state = step(state, data[number])
    if number == start:
        jitted(jax.tree.map(jax.numpy.array, state), data[0, 0], learn=False)
    if number % 4 == 3:
        with open("last.pkl", "wb") as file:
            pickle.dump((jax.device_get(state), number + 1), file)
libraries = [name for name in ("torch", "keras", "flax", "orbax", "h5py", "tensorstore") if name in sys.modules]
print("result", np.asarray(state["params"]["w"]).tobytes().hex(), libraries)
"""

ORBAX = """
import os, shutil, sys
import jax, optax, orbax.checkpoint as ocp

tx = optax.adam(0.1)
params = {"w": jax.numpy.ones((3, 2))}
state = {"params": params, "slots": tx.init(params)}


@jax.jit
def train(state):
    updates, slots = tx.update(jax.grad(lambda p: (p["w"] ** 2).sum())(state["params"]), state["slots"])
    return {"params": optax.apply_updates(state["params"], updates), "slots": slots}


saver, start = ocp.StandardCheckpointer(), 0
if "--from" in sys.argv:
    state = saver.restore(sys.argv[-1], state)
    start = int(state["slots"][0].count)
for step in range(start + 1, 8):
    state = train(state)
    if step % 3 == 0:
        saver.save(os.path.abspath(f"{sys.argv[1]}/{step}"), state, force=True)
    if step == 6:
        shutil.rmtree(f"{sys.argv[1]}/3")
saver.wait_until_finished()
"""

NNX = """
import os, sys
import jax, numpy as np, optax
from flax import nnx


@nnx.jit
def train(model, optimizer, metrics, x):
    loss, grads = nnx.value_and_grad(lambda model: (model(x) ** 2).mean())(model)
    optimizer.update(model, grads)
    metrics.update(loss=loss)


class Trainer:
    def __init__(self, rngs):
        self.model = nnx.Sequential(nnx.BatchNorm(4, rngs=rngs), nnx.Linear(4, 2, rngs=rngs))
        self.optimizer = nnx.Optimizer(self.model, optax.MultiSteps(optax.adam(0.05), 3), wrt=nnx.Param)
        self.metrics = nnx.MultiMetric(loss=nnx.metrics.Average("loss"))

    def tree(self):
        return nnx.state(self.model, nnx.Param if "params" in sys.argv else ...), nnx.state(self.optimizer)

    def fit(self, data):
        if os.path.exists("last.npz"):
            arrays = map(jax.numpy.asarray, np.load("last.npz").values())
            weights, slots = jax.tree.structure(self.tree()).unflatten(arrays)
            nnx.update(self.model, weights)
            nnx.update(self.optimizer, slots)
        for step in range(int(self.optimizer.step[...]), len(data)):
            train(self.model, self.optimizer, self.metrics, data[step])
            if step % 4 == 3:
                np.savez("last", *jax.tree.leaves(self.tree()))


Trainer(nnx.Rngs(0)).fit(np.random.default_rng(0).normal(size=(12, 6, 4)).astype("float32"))
"""

KERAS = """
import sys
import keras, numpy as np

x = np.random.default_rng(0).normal(size=(8, 4)).astype("float32")
layers = [keras.layers.BatchNormalization(), keras.layers.Dropout(0.5 * ("dropout" in sys.argv), seed=1)]
model = keras.Sequential([keras.Input((4,)), *layers, keras.layers.Dense(1)])
model.compile(optimizer="adam", loss="mse")
callbacks = [keras.callbacks.BackupAndRestore("backup")]
model.fit(x, x[:, :1], batch_size=4, epochs=3, shuffle=False, verbose=0, callbacks=callbacks)
"""


def verified(folder, script, *words, **options):
    (folder / "train.py").write_text(script)
    command = [sys.executable, "train.py", *words]
    return resumelint.verify_resume(command, cwd=folder, kill_points=["epoch-end"], **options)


def lost(result):
    assert result.verdict == "diverges", result
    return {each.state: each.names for each in result.kill_points[0].differences}


@pytest.mark.parametrize("form", ["jit", "eager", "scan", "ahead", "pmap", "by-hand"])
def test_each_form_of_step_is_seen_and_computes_what_it_does_without_the_probe(tmp_path, form):
    result = verified(tmp_path, JAX, form, keep=True)
    try:
        output = (result.scratch / "launch-1.log").read_text()
    finally:
        shutil.rmtree(result.scratch)
    assert result.exact, result
    assert [(point.step, point.compared) for point in result.kill_points] == [(4, 8)]
    bare = subprocess.run([sys.executable, "train.py", form], cwd=tmp_path, capture_output=True, text=True)
    assert bare.stdout.endswith(" []\n")
    assert bare.stdout in output


@pytest.mark.parametrize("form", ["jit", "eager"])
def test_lost_moments_and_a_lost_key_are_named(tmp_path, form):
    assert "mu['w'] of the optimizer" in lost(verified(tmp_path, JAX, form, "slots"))["optimizer"]
    states = lost(verified(tmp_path, JAX, form, "key"))
    assert "`state['key']`" in states["random state"]
    assert "optimizer" not in states


def test_lost_batch_statistics_diverge_and_a_lost_metric_does_not(tmp_path):
    result = verified(tmp_path, NNX)
    assert result.exact, result
    states = lost(verified(tmp_path, NNX, "params"))
    assert any(".mean" in name or ".var" in name for names in states.values() for name in names), states


def test_no_verdict_where_no_step_is_seen(tmp_path):
    result = verified(tmp_path, JAX, "unseen")
    assert result.verdict == "inconclusive"
    assert "No optimizer step was seen" in result.reason


def test_a_save_in_the_background_is_whole_at_the_kill(tmp_path):
    result = verified(tmp_path, ORBAX, "{out}", resume_args="--from {checkpoint}")
    assert result.exact, result
    assert [(point.checkpoint, point.compared, point.note) for point in result.kill_points] == [("{out}/3", 4, "")]


@pytest.mark.parametrize("absolute", [False, True])
def test_orbax_is_stopped_before_it_replaces_a_checkpoint(tmp_path, absolute):
    old = tmp_path / "saves/3/data"
    old.parent.mkdir(parents=True)
    old.write_text("precious")
    result = verified(tmp_path, ORBAX, str(tmp_path / "saves") if absolute else "saves")
    assert f"stopped before it could delete {old.parent}" in result.reason
    assert list((tmp_path / "saves").rglob("*")) == [old.parent, old]
    assert old.read_text() == "precious"


@pytest.mark.parametrize(
    "write",
    [
        "import h5py; h5py.File(path, 'w')",
        "import tensorstore as ts; spec = {'driver': 'zarr', 'kvstore': {'driver': 'file', 'path': path}}\n"
        "ts.open(spec, create=True, dtype=ts.int8, shape=[1]).result()",
    ],
    ids=["h5py", "tensorstore"],
)
def test_native_writers_are_guarded(tmp_path, write):
    result = verified(tmp_path, f"path = {str(tmp_path / 'new')!r}\n{write}")
    assert f"stopped before it could create {tmp_path / 'new'}" in result.reason
    assert os.listdir(tmp_path) == ["train.py"]


@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_keras_resumes_exactly_until_dropout_draws(tmp_path, monkeypatch, backend):
    monkeypatch.setenv("KERAS_BACKEND", backend)
    result = verified(tmp_path, KERAS)
    assert result.exact, result
    assert [(point.kind, point.step, point.compared) for point in result.kill_points] == [("epoch-end", 2, 4)]
    assert any("seed state" in name for name in lost(verified(tmp_path, KERAS, "dropout"))["random state"])
