"""What a resumed Keras model loses, what is no resume, and how it is repaired."""

from textwrap import dedent

import pytest

import resumelint
from tests.rules.linting import codes, concise, lint, options, write

HEAD = """
import argparse, glob, json, os, re
import acme
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras.callbacks import BackupAndRestore, LearningRateScheduler, ModelCheckpoint
from tensorflow.keras.models import load_model

parser = argparse.ArgumentParser()
args = parser.parse_args()

def build():
    return keras.Sequential([keras.layers.Dense(1)])

"""
WHOLE = """
found = sorted(glob.glob("out/e-*.keras"))
done = 0
if found:
    model = load_model(found[-1])
    done = int(found[-1].split("-")[1][:3])
else:
    model = build()
    model.compile("adam", "mse")
callbacks = [ModelCheckpoint("out/e-{epoch:03d}.keras")]
model.fit(acme.data(), epochs=9, initial_epoch=done, callbacks=callbacks)
"""
WEIGHTS = """
model = build()
model.compile(keras.optimizers.Adam(), "mse")
if os.path.exists("last.weights.h5"):
    model.optimizer.build(model.trainable_variables)
    model.load_weights("last.weights.h5")
saver = ModelCheckpoint("last.weights.h5", save_weights_only=True)
model.fit(acme.data(), epochs=9, initial_epoch=args.first, callbacks=[saver])
"""
OWN = """
class Keeper(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        self.model.save("last.keras")
        with open("state.json", "w") as file:
            json.dump({"epoch": epoch + 1}, file)

done = 0
if os.path.exists("last.keras"):
    model = load_model("last.keras")
    with open("state.json") as file:
        done = json.load(file)["epoch"]
else:
    model = build()
    model.compile("adam", "mse")
model.fit(acme.data(), epochs=9, initial_epoch=done, callbacks=[Keeper()])
"""
BACKUP = """
model = build()
model.compile("adam", "mse")
best = ModelCheckpoint("best.keras", save_best_only=True, initial_value_threshold=acme.best())
model.fit(acme.data(), epochs=9, callbacks=[best, BackupAndRestore("backup")])
"""
PROBED = """
done = 0
for number in range(args.epochs, 0, -1):
    if os.path.exists(args.template.format(epoch=number)):
        done = number
        break
model = build()
if done > 0:
    model = load_model(args.template.format(epoch=done))
else:
    model.compile("adam", "mse")
model.fit_generator(acme.data(), epochs=args.epochs, initial_epoch=done, callbacks=[ModelCheckpoint(args.template)])
"""
CLASS = """
class Trainer:
    def __init__(self, options):
        self.options = options
        self.model = build()
        self.model.compile(keras.optimizers.Adam(), "mse")
        if options.resume:
            self.restore(options.resume)

    def restore(self, path):
        self.model.load_weights(path)

    def callbacks(self):
        found = [keras.callbacks.TensorBoard("logs")]
        found.append(ModelCheckpoint(os.path.join(self.options.out, "{epoch:02d}.weights.h5"), save_weights_only=True))
        return found

    def train(self):
        self.model.fit(acme.data(), epochs=9, initial_epoch=self.options.first, callbacks=self.callbacks())

Trainer(args).train()
"""
TUNED = """
model = build()
model.load_weights("pretrained.h5")
model.compile("adam", "mse")
model.fit(acme.data(), epochs=9, callbacks=[ModelCheckpoint("best.h5", save_best_only=True)])
"""
STAGE = """
model.load_weights("best.h5")
model.compile("adam", "mse")
model.fit(acme.data(), epochs=20, initial_epoch=9, callbacks=[ModelCheckpoint("best.h5", save_best_only=True)])
"""
NO_START = (" initial_epoch=done,", "")
NO_BUILD = ("    model.optimizer.build(model.trainable_variables)\n", "")
ALWAYS_COMPILED = ('    model.compile("adam"', 'model.compile("adam"')
NOT_COMPILED = ("found[-1])", "found[-1], compile=False)")
REMAINING = ("epochs=9, initial_epoch=done", "epochs=9 - done")
SCHEDULE = ("[Keeper()]", "[Keeper(), LearningRateScheduler(lambda epoch: 0.9**epoch)]")
LAMBDA = 'lambda epoch, _: (model.save("last.keras"), json.dump({"epoch": epoch}, open("state.json", "w")))'
CHOSEN = "model = load_model(found[-1]) if found else model\n"
COMPILE = 'model.compile(keras.optimizers.Adam(), "mse")\n'
TUNING = """
if args.base:
    model.load_weights(args.base)
    model.layers[0].trainable = False
    model.compile("adam", "mse")
    model.fit(acme.data(), epochs=2)
"""
ON_REQUEST = """
model = build()
model.compile("adam", "mse")
saver = ModelCheckpoint("w-{epoch}.h5", save_weights_only=True)
first = 0
if args.go_on:
    model.load_weights(args.file)
    first = args.first
model.fit(acme.data(), epochs=9, initial_epoch=first, callbacks=[saver])
"""
WITH_TUNING = ('    model.compile("adam", "mse")\n', TUNING + 'model.compile("adam", "mse")\n')


def changed(script, *changes):
    for old, new in changes:
        assert old in script
        script = script.replace(old, new)
    return script


def indented(script):
    return script.replace("\n", "\n    ") + "\n"


FAULTY = {
    "no first epoch": (changed(WHOLE, NO_START), "RSM401", "initial_epoch=initial_epoch"),
    "the first epoch is never set": (changed(WHOLE, ("done = int", "_ = int")), "RSM401", "re.findall"),
    "the name has a score too": (
        changed(WHOLE, NO_START, ("e-{epoch:03d}", "e-v2-{epoch:03d}-{loss:.2f}")),
        "RSM401",
        "[1])",
    ),
    "the score comes first": (changed(WHOLE, NO_START, ("{epoch:03d}", "{loss:.2f}-{epoch:03d}")), "RSM401", "Backup"),
    "one file": (changed(WEIGHTS, (" initial_epoch=args.first,", "")), "RSM401", "BackupAndRestore("),
    "remaining epochs under a schedule": (changed(OWN, REMAINING, SCHEDULE), "RSM401", "initial_epoch=done"),
    "remaining epochs with numbered files": (changed(WHOLE, REMAINING), "RSM401", "initial_epoch=done"),
    "own callback, no first epoch": (changed(OWN, NO_START), "RSM401", None),
    "own callback saves its epoch": (changed(OWN, ("epoch + 1", "epoch")), "RSM402", None),
    "a lambda saves its epoch": (
        changed(
            OWN, ("epoch + 1", "epoch"), ("[Keeper()]", f"[keras.callbacks.LambdaCallback(on_epoch_end={LAMBDA})]")
        ),
        "RSM402",
        None,
    ),
    "one is added to the name": (changed(WHOLE, ("[:3])", "[:3]) + 1")), "RSM402", None),
    "compiled again": (changed(WHOLE, ALWAYS_COMPILED), "RSM307", "is None:"),
    "loaded uncompiled": (changed(WHOLE, ALWAYS_COMPILED, NOT_COMPILED), "RSM305", "load_model(found[-1])"),
    "fine-tuning is another option": (changed(WHOLE, WITH_TUNING, NOT_COMPILED), "RSM305", None),
    "wrapped on request": (
        changed(WHOLE, WITH_TUNING, NOT_COMPILED, (TUNING, "if args.many:\n    model = acme.spread(model)\n")),
        "RSM305",
        None,
    ),
    "the first epoch comes with the file": (ON_REQUEST, "RSM606", None),
    "unbuilt": (changed(WEIGHTS, NO_BUILD), "RSM606", "optimizer.build"),
    "compiled after the load": (
        changed(WEIGHTS, NO_BUILD, (COMPILE, ""), ("saver = ", COMPILE + "saver = ")),
        "RSM606",
        "optimizer.build",
    ),
    "a model from unseen code": (changed(WEIGHTS, NO_BUILD, ("build()", "acme.net()")), "RSM606", "optimizer.build"),
    "an option, in a class": (CLASS, "RSM606", "self.model.optimizer.build"),
    "momentum": (changed(WEIGHTS, NO_BUILD, ("Adam()", "SGD(0.1, 0.9)")), "RSM606", "optimizer.build"),
    "an HDF5 file": (changed(WEIGHTS, NO_BUILD, (".weights.h5", ".hdf5")), "RSM606", None),
    "no best score": (
        changed(BACKUP, (", initial_value_threshold=acme.best()", "")),
        "RSM404",
        "best.best = json.loads(",
    ),
    "found and not loaded": (changed(PROBED, ("model = load_model(", "print(")), "RSM305", None),
    "found and forgotten": (changed(PROBED, ("done = number", "pass")), "RSM305", None),
    "counted on and not loaded": (changed(WHOLE, ("load_model(found[-1])", "build()")), "RSM305", None),
    "loaded in an expression": (
        changed(
            WHOLE, NO_START, ("    model = load_model(found[-1])\n", ""), ("callbacks = ", CHOSEN + "callbacks = ")
        ),
        "RSM401",
        "os.path.dirname(",
    ),
    "the loaded model is dropped": (
        changed(WEIGHTS, NO_BUILD, ("model.load_weights", "load_model"), (".weights.h5", ".keras")),
        "RSM705",
        "model = load_model(",
    ),
    "no model is given back": (changed(WEIGHTS, ("model.load_", "model = model.load_")), "RSM705", None),
    "unpadded numbers": (changed(WHOLE, (":03d", ""), ("epochs=9", "epochs=90")), "RSM502", "key="),
}
CORRECT = {
    "whole": WHOLE,
    "weights": WEIGHTS,
    "own callback": OWN,
    "backup": BACKUP,
    "probed": PROBED,
    "remaining epochs": changed(OWN, REMAINING),
    "the schedule adds the finished epochs": changed(OWN, REMAINING, SCHEDULE, ("**epoch", " ** (epoch + done)")),
    "options that are not known": changed(
        WHOLE, ("initial_epoch=done, callbacks=callbacks", "callbacks=callbacks, **args.fit")
    ),
    "a backup overrules the load": changed(WHOLE, NO_START, ("[Model", '[BackupAndRestore("b"), Model')),
    "compiled with its own optimizer": changed(
        WHOLE, ("callbacks = ", 'model.compile(model.optimizer, "mae")\ncallbacks = ')
    ),
    "compiled again on request": changed(
        WHOLE, ("callbacks = ", 'if args.anew:\n    model.compile("adam")\ncallbacks = ')
    ),
    "layers are thawed": changed(
        WHOLE, ("callbacks = ", 'model.trainable = True\nmodel.compile("adam")\ncallbacks = ')
    ),
    "a callback restores the rest": changed(
        OWN,
        NO_START,
        ("    def on_", "    def on_train_begin(self, logs):\n        acme.put_back(self.model)\n\n    def on_"),
    ),
    "plain SGD": changed(WEIGHTS, NO_BUILD, ("Adam()", "SGD(0.1)")),
    "plain SGD by name": changed(WEIGHTS, NO_BUILD, ("keras.optimizers.Adam()", '"sgd"')),
    "built by a step": changed(WEIGHTS, ("optimizer.build(model.trainable_variables)", "train_on_batch(acme.x)")),
    "a TensorFlow checkpoint": changed(WEIGHTS, NO_BUILD, (".weights.h5", ".ckpt")),
    "the optimizer is restored by hand": changed(
        WEIGHTS, (".weights.h5", ".h5"), ("build(model.trainable_variables)", "set_weights(acme.slots())")
    ),
    "the best score is assigned": changed(
        BACKUP, (", initial_value_threshold=acme.best())", ")\nbest.best = acme.best()")
    ),
    "each best has a file": changed(
        BACKUP, ("best.keras", "{epoch}.keras"), (", initial_value_threshold=acme.best()", "")
    ),
    "pretrained": TUNED,
    "pretrained on request": changed(
        TUNED, ('model.load_weights("pretrained.h5")', "if args.weights:\n    model.load_weights(args.weights)")
    ),
    "pretrained unless resumed": changed(
        TUNED,
        (
            'model.load_weights("pretrained.h5")',
            "if not args.resume:\n    model.load_weights(args.weights)\nelse:\n    acme.resume(model)",
        ),
    ),
    "a pretrained model": changed(
        TUNED, ('model.load_weights("pretrained.h5")', "model = load_model(args.base, compile=False)")
    ),
    "the best of an earlier script": changed(TUNED, ("pretrained.h5", "best.h5")),
    "always tuned first": changed(WHOLE, WITH_TUNING, NOT_COMPILED, ("if args.base:", "if True:")),
    "the first stage may be left out": changed(TUNED, ("model.fit", "if args.head:\n    model.fit")) + STAGE,
    "a fixed first epoch comes with the file": changed(ON_REQUEST, ("args.first", "3")),
    "the first epoch is an option of its own": changed(ON_REQUEST, ("    first = args", "first = args")),
    "two stages": TUNED + STAGE,
    "folds": "for fold in range(5):" + indented(TUNED + 'model.load_weights("best.h5")'),
    "evaluated afterwards": TUNED + 'model = load_model("best.h5", compile=False)\nmodel.compile("adam")\n',
    "another library's fit": "scaler = acme.Scaler()\nscaler.fit(acme.data())\n" + WHOLE,
}


def project(folder, script):
    return write(folder, {"train.py": HEAD + dedent(script)})


@pytest.mark.parametrize("name", CORRECT)
def test_what_loses_nothing_is_silent(tmp_path, name):
    report = lint([project(tmp_path, CORRECT[name])])
    assert codes(report) == [], concise(report)


@pytest.mark.parametrize("name", FAULTY)
def test_each_loss_is_found_once_and_cured_where_that_is_sure(tmp_path, name):
    script, code, edit = FAULTY[name]
    report = lint([project(tmp_path, script)])
    assert codes(report) == [code], concise(report)
    [finding] = report.findings
    assert bool(finding.fix) == bool(edit), finding.no_fix
    assert "state_dict" not in f"{finding.help} {finding.no_fix}"
    if edit:
        resumelint.fix([tmp_path], options(), unsafe=True, write=True)
        assert edit in (tmp_path / "train.py").read_text(encoding="utf-8")
        assert codes(lint([tmp_path])) == []


def test_a_loop_of_fits_gets_no_edit_that_is_meant_for_torch(tmp_path):
    script = """
    model = build()
    model.compile("sgd", "mse")
    if os.path.exists("last.weights.h5"):
        model.load_weights("last.weights.h5")
    for epoch in range(9):
        model.fit(acme.data())
        model.save_weights("last.weights.h5")
    """
    [finding] = lint([project(tmp_path, script)]).findings
    assert (finding.code, finding.fix) == ("RSM401", None)
    assert "torch" not in str(finding.no_fix)
