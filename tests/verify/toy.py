"""A trainer with no framework, which reports to the probe as an adapter would. Its arguments name its faults."""

import gc
import json
import os
import random
import signal
import sys
import time
import zlib

recorder = next(each for each in gc.get_objects() if type(each).__name__ == "Recorder")
probe = sys.modules["_resumelint_probe"]
faults = set(sys.argv[1:])
PER_EPOCH, EVERY = 6, 4
STEPS = 10**9 if "endless" in faults else 26


def prints(*values):
    return [[zlib.crc32(repr(value).encode()), abs(value), value] for value in values]


def save():
    state = {"weight": weight, "moment": moment, "step": step, "done": done, "average": average}
    contents = {"training_state": True, "has_weights": True, "weights": {}, "counters": {"step": step}}
    path = f"step-{step}.json" if "text-order" in faults else "last.json"
    recorder.saves(None, contents)
    with open(path if "in-place" in faults else "unfinished", "w") as file:
        json.dump(state, file)
    if "in-place" not in faults:
        os.replace("unfinished", path)


weight, moment, average, step, done = random.random(), 0.0, 0.0, 0, 0
if "warm-up" in faults:
    recorder.begins_step(None)
found = sorted(name for name in os.listdir() if name.endswith(".json"))
found = [sys.argv[sys.argv.index("--from") + 1]] if "--from" in faults else found
if found and ("ignores" not in faults or "--from" in faults):
    with open(found[-1]) as file:
        saved = json.load(file)
    weight, step, done = saved["weight"], saved["step"], saved["done"]
    moment = 0.0 if "moment" in faults else saved["moment"]
    average = 0.0 if "average" in faults else saved["average"]
    if "key" in faults:
        saved["momentum"]
    while "hangs-on-resume" in faults:
        time.sleep(1)

stopping = []
if "sigterm" in faults:
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
position = 0 if "position" in faults else done
done = 0 if "second" in faults else done
since_log = 0
while step < STEPS:
    batch = 1.0 + position % PER_EPOCH + position // PER_EPOCH % 7 / 10
    gradient = (weight - batch) * (1 + random.gauss(0, 1e-4) * ("noisy" in faults))
    if recorder.begins_step(position // PER_EPOCH):
        recorder.ends_step(
            {
                **probe.recorder.plain_state(list(probe.variables.reachable())),
                "names": ["weight"],
                "weights": prints(weight),
                "gradients": prints(gradient),
                "optimizer": {"0.moment": prints(moment)[0]},
                "batches": prints(batch),
                "held": {"average": prints(average)[0]},
            }
        )
    moment = 0.5 * moment + gradient
    weight -= 0.1 * moment
    average = 0.9 * average + 0.1 * weight
    step, position, done, since_log = step + 1, position + 1, done + 1, since_log + 1
    if stopping:
        done -= "sigterm-early" in faults
        save()
        break
    if step % EVERY == 0 and "never-saves" not in faults:
        save()
if "aborts" in faults:
    sys.exit("terminate called without an active exception")
