"""Which saves in the background are waited for, and how the others are repaired."""

from textwrap import indent

import pytest

import resumelint
from tests.rules.linting import lint, options, write

SCRIPT = """
import atexit, concurrent.futures, contextlib, copy, multiprocessing, threading
import acme, torch
import torch.distributed.checkpoint as dcp

def main():
    net = torch.nn.Linear(1, 1)
    solver = torch.optim.Adam(net.parameters())
    saved = torch.load(acme.newest())
    net.load_state_dict(saved["net"])
    solver.load_state_dict(saved["solver"])
    pending = None
{before}
    {block}:
        for step in range(saved["step"] + 1, 100):
            net(torch.ones(1)).backward()
            solver.step()
            state = {{"net": net.state_dict(), "solver": solver.state_dict(), "step": step}}
            path = f"out/{{step:03d}}"
{save}
{after}

main()
"""
MODEL = """
format: 1
classes:
  acme.Options: {role: settings}
  acme.Writer:
    role: manager
    use: {options: options, background: asynchronous}
    methods:
      write: {effect: save, params: [path, data], traits: [background]}
      flush close __exit__: wait
"""
ASYNC = "dcp.async_save(state, checkpoint_id=path)"
KEPT = f"if pending:\n    pending.result()\npending = {ASYNC}"
DAEMON = (
    "pending = threading.Thread(target=torch.save, args=(copy.deepcopy(state), path), daemon=True)\npending.start()"
)
LIVE = "pending = threading.Thread(target=torch.save, args=(state, path))\npending.start()"
POOL = "pool = concurrent.futures.ThreadPoolExecutor()"
WRITE, WRITER = "writer.write(path, state)", "writer = acme.Writer()"
CLONED = 'state = {"net": {k: v.clone() for k, v in net.state_dict().items()}, "step": step}\n'

FAULTY = {
    "dropped future": ("still ends well", {"save": ASYNC}),
    "last future": ("still ends well", {"save": KEPT}),
    "group ends": ("process group", {"save": KEPT, "after": "torch.distributed.destroy_process_group()"}),
    "final save": ("still ends well", {"save": ASYNC + ".result()", "after": ASYNC}),
    "daemon": ("daemon", {"save": DAEMON}),
    "daemon process": ("daemon", {"save": DAEMON.replace("threading.Thread", "multiprocessing.Process")}),
    "live": ("live tensors", {"save": LIVE, "after": "pending.join()"}),
    "live, one at a time": ("live tensors", {"save": "if pending:\n    pending.join()\n" + LIVE}),
    "live in a closure": ("live tensors", {"save": "threading.Thread(target=lambda: torch.save(state, path)).start()"}),
    "live by keyword": ("live tensors", {"save": LIVE.replace("(state, path)", '(state,), kwargs={"f": path}')}),
    "pool round the loop": (
        "live tensors",
        {"before": POOL, "block": "with pool", "save": "pool.submit(torch.save, state, path)"},
    ),
    "manager": ("never completed", {"before": WRITER, "save": WRITE}),
    "manager, switched on": ("never completed", {"before": "writer = acme.Writer(asynchronous=True)", "save": WRITE}),
}
CORRECT = {
    "at once": {"save": ASYNC + ".result()"},
    "after the loop": {"save": KEPT, "after": "if pending:\n    pending.result()"},
    "list": {"before": "all = []", "save": f"all.append({ASYNC})", "after": "for each in all:\n    each.result()"},
    "library waits": {"before": "all = []", "save": f"all.append({ASYNC})", "after": "concurrent.futures.wait(all)"},
    "handed on": {"save": f"acme.track({ASYNC})"},
    "part of the result": {"save": f"pending = {ASYNC}", "after": "pending.upload_completion.result()"},
    "saved again": {"save": DAEMON, "after": "torch.save(state, path)"},
    "joined at exit": {"save": DAEMON + "\natexit.register(pending.join)"},
    "all threads joined": {"save": DAEMON, "after": "for each in threading.enumerate()[1:]:\n    each.join()"},
    "joined at once": {"save": LIVE + "\npending.join()"},
    "lock": {"before": "lock = threading.Lock()", "save": "lock.acquire()\n" + LIVE},
    "cloned": {"save": CLONED + LIVE},
    "forked": {"save": LIVE.replace("threading.Thread", "multiprocessing.Process")},
    "pool for each save": {"save": f"{POOL}\nwith pool:\n    pool.submit(torch.save, state, path)"},
    "manager waits": {"before": WRITER, "save": WRITE, "after": "writer.close()"},
    "manager's block": {"block": "with acme.Writer() as writer", "save": WRITE},
    "manager on a stack": {"before": WRITER + "\nstack = contextlib.closing(writer)", "save": WRITE},
    "manager closed at exit": {"before": WRITER + "\natexit.register(writer.close)", "save": WRITE},
    "manager, switched off": {
        "before": "writer = acme.Writer(options=acme.Options(asynchronous=False))",
        "save": WRITE,
    },
    "manager's options unseen": {"before": "writer = acme.Writer(options=acme.read())", "save": WRITE},
}


def project(folder, save, before="", after="", block="if True"):
    parts = {"before": indent(before, " " * 4), "save": indent(save, " " * 12), "after": indent(after, " " * 4)}
    config = '[tool.resumelint]\nmodel-files = ["acme.yaml"]\n'
    return write(
        folder, {"train.py": SCRIPT.format(block=block, **parts), "acme.yaml": MODEL, "pyproject.toml": config}
    )


def messages(folder):
    return [each.message for each in lint(folder, select=["RSM507"]).findings]


@pytest.mark.parametrize("shape", FAULTY)
def test_it_is_found_and_repaired(shape, tmp_path):
    words, parts = FAULTY[shape]
    [message] = messages(project(tmp_path, **parts))
    assert words in message
    resumelint.fix(tmp_path, options(select=["RSM507"]))
    assert messages(tmp_path) == []


@pytest.mark.parametrize("shape", CORRECT)
def test_it_is_waited_for_or_harmless(shape, tmp_path):
    assert messages(project(tmp_path, **CORRECT[shape])) == []
