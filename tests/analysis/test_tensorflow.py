"""TensorFlow's loops that are written by hand, and `tf.train.Checkpoint`."""

import pytest

import resumelint
from tests.rules.linting import codes, concise, lint, options, write

PARTS = {
    "build": """
import acme, sys, tensorflow as tf
net = tf.keras.Sequential([tf.keras.layers.Dense(1)])
solver = tf.keras.optimizers.Adam()
data = tf.data.Dataset.from_tensor_slices(acme.rows()).shuffle(64).batch(4)
done = tf.Variable(0)

@tf.function
def update(batch):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(net(batch))
    solver.apply_gradients(zip(tape.gradient(loss, net.trainable_variables), net.trainable_variables))
""",
    "holder": "holder = tf.train.Checkpoint(net=net, done=done, solver=solver)",
    "manager": 'manager = tf.train.CheckpointManager(holder, "out", max_to_keep=3)',
    "load": "holder.restore(manager.latest_checkpoint)",
    "loop": "for epoch in range(int(done), 9):",
    "train": "    for batch in data:\n        update(batch)",
    "count": "    done.assign_add(1)",
    "save": "    manager.save()",
}
SKIPPING = {"loop": "for epoch in range(9):\n    if epoch < done:\n        continue"}
BY_STEPS = {
    "holder": "batches = iter(data.repeat())\n" + PARTS["holder"].replace("net=net", "net=net, batches=batches"),
    "loop": "while done < 900:",
    "train": "    update(next(batches))",
}
SHAPES = {
    "plain": {},
    "initialised": {"load": "manager.restore_or_initialize()"},
    "tested": {"load": "if manager.latest_checkpoint:\n    holder.restore(manager.latest_checkpoint).expect_partial()"},
    "option": {"load": "if len(sys.argv) > 1:\n    holder.restore(sys.argv[1])"},
    "no manager": {
        "manager": "",
        "load": 'holder.restore(tf.train.latest_checkpoint("out"))',
        "save": '    holder.save("out/ckpt")',
    },
    "written": {"manager": "", "load": 'holder.read("last")', "save": '    holder.write("last")'},
    "through the holder": {
        "loop": "for epoch in range(holder.done.numpy(), 9):",
        "count": "    holder.done.assign_add(1)",
    },
    "assigned": {"count": "    done.assign(epoch + 1)"},
    "skipping": SKIPPING,
    "iterator": BY_STEPS,
    "count of saves": {"loop": "for epoch in range(9):\n    if epoch < int(holder.save_counter):\n        continue"},
    "number in the name": {
        "loop": 'first = int(manager.latest_checkpoint.split("-")[-1]) if manager.latest_checkpoint else 0\n'
        "for epoch in range(first, 9):"
    },
    "steps of the optimizer": {"loop": "for epoch in range(int(solver.iterations) // 16, 9):"},
    "distributed": {
        "train": "    for batch in data:\n        tf.distribute.MirroredStrategy().run(update, args=(batch,))"
    },
}


def script(**parts):
    return "\n".join({**PARTS, **parts}.values()) + "\n"


def found(folder, text):
    return codes(lint(write(folder, {"train.py": text})))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_clean_until_the_optimizer_is_left_out(shape, tmp_path):
    text = script(**SHAPES[shape])
    assert concise(lint(write(tmp_path, {"train.py": text}))) == ""
    assert found(tmp_path, text.replace(", solver=solver", "")) == ["RSM301"]


WITHOUT = PARTS["holder"].replace(", solver=solver", "")
CASES = {
    "loop from zero": ({"loop": "for epoch in range(9):"}, ["RSM401"]),
    "count left out": ({**BY_STEPS, "holder": BY_STEPS["holder"].replace(" done=done,", "")}, ["RSM401"]),
    "epoch again": ({"count": "    done.assign(epoch)"}, ["RSM402"]),
    "iterator left out": ({**BY_STEPS, "holder": BY_STEPS["holder"].replace(" batches=batches,", "")}, ["RSM102"]),
    "skips and loads nothing": ({**SKIPPING, "load": ""}, ["RSM305"]),
    "finds one and loads nothing": ({"load": "if manager.latest_checkpoint:\n    print('going on')"}, ["RSM305"]),
    "finds one, by its folder": (
        {"load": "if tf.train.latest_checkpoint('out') is None:\n    print('new')"},
        ["RSM305"],
    ),
    "finds one and stops": ({"load": "if manager.latest_checkpoint:\n    sys.exit('the folder is in use')"}, []),
    "finds one for unseen code": ({"load": "if manager.latest_checkpoint:\n    acme.go_on(holder)"}, []),
    "finds one for unseen code, by its manager": (
        {"load": "if manager.latest_checkpoint:\n    acme.go_on(manager)"},
        [],
    ),
    "finds another run's": ({"load": "if tf.train.latest_checkpoint('base'):\n    print('base')"}, []),
    "asks afterwards": (
        {"load": "", "save": PARTS["save"] + "\nif manager.latest_checkpoint:\n    print('saved')"},
        [],
    ),
    "skips after unseen code had the manager": ({**SKIPPING, "load": "acme.go_on(manager)"}, []),
    "never resumes": ({"load": "", "loop": "for epoch in range(9):"}, []),
    "another holder": (
        {"load": "tf.train.Checkpoint(net=net, done=done).restore(manager.latest_checkpoint)"},
        ["RSM305"],
    ),
    "warm start": (
        {"load": 'tf.train.Checkpoint(net=net).restore("base/ckpt-1")', "loop": "for epoch in range(9):"},
        [],
    ),
    "nested": ({"holder": PARTS["holder"].replace("solver=solver", 'parts={"all": [solver]}')}, []),
    "attribute of the holder": ({"holder": WITHOUT + "\nholder.solver = solver"}, []),
    "joins after the restore": ({"holder": WITHOUT, "load": PARTS["load"] + "\nholder.solver = solver"}, []),
    "attribute of the network": ({"holder": "net.solver = solver\n" + WITHOUT}, []),
    "compiled in": ({"holder": "net.compile(optimizer=solver)\n" + WITHOUT}, []),
    "compiled later": ({"holder": WITHOUT, "load": PARTS["load"] + "\nnet.compile(optimizer=solver)"}, []),
    "taken from the network": (
        {"holder": "net.compile(optimizer=solver)\n" + PARTS["holder"].replace("=solver", "=net.optimizer")},
        [],
    ),
    "unknown objects": ({"holder": WITHOUT.replace("done=done", "done=done, **acme.more()")}, []),
}


@pytest.mark.parametrize("case", CASES)
def test_findings(case, tmp_path):
    parts, expected = CASES[case]
    assert found(tmp_path, script(**parts)) == expected


@pytest.mark.parametrize("case", [case for case, (_, expected) in CASES.items() if expected])
def test_no_advice_or_edit_is_in_torchs_words(case, tmp_path):
    report = lint(write(tmp_path, {"train.py": script(**CASES[case][0])}))
    assert "state_dict" not in str([(each.help, each.no_fix) for each in report.findings])
    resumelint.fix(tmp_path, options(), unsafe=True)
    assert "state_dict" not in (tmp_path / "train.py").read_text(encoding="utf-8")


def test_the_optimizer_joins_the_holder(tmp_path):
    resumelint.fix(write(tmp_path, {"train.py": script(holder=WITHOUT)}), options(), unsafe=True)
    assert (tmp_path / "train.py").read_text(encoding="utf-8") == script().lstrip()
