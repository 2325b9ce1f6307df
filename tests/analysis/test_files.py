"""What a resume finds on the disk: unfinished checkpoints, names that nothing writes, and removals that come early."""

from textwrap import indent

import pytest

import resumelint
from tests.rules.linting import codes, lint, options, write

SCRIPT = """
import argparse, glob, os, re, shutil, subprocess
from pathlib import Path
import accelerate, acme, safetensors.torch, torch

args = argparse.ArgumentParser().parse_args()
out = args.out
net = torch.nn.Linear(1, 1)
solver = torch.optim.Adam(net.parameters())
start, previous = 0, None
{find}
if {test}:
{load}
for step in range(start, 100):
    net(torch.ones(1)).backward()
    solver.step()
    state = {{"net": net.state_dict(), "solver": solver.state_dict(), "step": step + 1}}
{save}
"""
LOAD = """saved = torch.load(path)
net.load_state_dict(saved["net"])
solver.load_state_dict(saved["solver"])
start = saved["step"]"""
IN_FOLDER = LOAD.replace("(path)", '(os.path.join(path, "state.pt"))')
GLOB = 'path = max(glob.glob(f"{out}/step-*.pt"), default=None)'
FOLDERS = 'path = max(glob.glob(f"{out}/step-*"), default=None)'
LISTDIR = "names = [name for name in os.listdir(out) if %s]\npath = names and os.path.join(out, max(names))"
NUMBERED = 'torch.save(state, f"{out}/step-{step:03d}.pt")'
FILL = 'folder = os.path.join(out, f"step-{step:03d}")\nos.makedirs(folder)\ntorch.save(state, f"{folder}/state.pt")'
LAST, EXISTS = 'torch.save(state, f"{out}/last.pt")', "os.path.exists(path)"
LATEST = 'path = os.path.join(out, "latest.pt")'
ENGINE = "engine = accelerate.Accelerator()\nnet, solver = engine.prepare(net, solver)\n"


def script(find, save, test="path", load=LOAD):
    return SCRIPT.format(find=find, test=test, load=indent(load, " " * 4), save=indent(save, " " * 4))


UNFINISHED = {
    "glob": script(GLOB, NUMBERED),
    "by time": script(GLOB.replace("default", "key=os.path.getmtime, default"), NUMBERED, EXISTS),
    "listdir": script(LISTDIR % 'name.endswith(".pt")', NUMBERED),
    "any name": script(LISTDIR % "name", NUMBERED),
    "number": script(
        'n = max(int(re.findall("[0-9]+", p)[-1]) for p in glob.glob(f"{out}/step-*.pt"))\n'
        'path = f"{out}/step-{n:03d}.pt"',
        NUMBERED,
        EXISTS,
    ),
    "open file": script(GLOB, 'with open(f"{out}/step-{step:03d}.pt", "wb") as f:\n    torch.save(state, f)'),
    "folder": script(FOLDERS, FILL + '\nprint("saved", folder)', "path and os.path.isdir(path)", IN_FOLDER),
    "library's folder": script(
        ENGINE + LISTDIR % 'name.startswith("step")',
        'engine.save_state(f"{out}/step-{step:03d}")',
        load="engine.load_state(path)",
    ),
}
WHOLE = {
    "renamed": script(
        FOLDERS, 'name = f"{out}/step-{step}"\ntorch.save(state, name + "~")\nos.rename(name + "~", name)'
    ),
    "renamed folder": script(FOLDERS, FILL + '\nos.rename(folder, f"{out}/step-{step}-done")', load=IN_FOLDER),
    "one renamed file": script(
        FOLDERS, FILL.replace("state.pt", "x") + '\nos.rename(f"{folder}/x", f"{folder}/state.pt")', load=IN_FOLDER
    ),
    "marker": script(LISTDIR % 'os.path.exists(f"{out}/{name}/done")', FILL, load=IN_FOLDER),
    "marker beside": script(LISTDIR % 'os.path.exists(f"{out}/{name}.done")', NUMBERED),
    "marker by suffix": script(
        'path = max((p for p in Path(out).glob("step-*.pt") if p.with_suffix(".ok").exists()), default=None)', NUMBERED
    ),
    "markers listed": script('path = max(glob.glob(f"{out}/step-*.ok"))[:-3] + ".pt"', NUMBERED),
    "contents listed": script(LISTDIR % '"done" in os.listdir(f"{out}/{name}")', FILL, load=IN_FOLDER),
    "unseen test": script(LISTDIR % "acme.is_whole(name)", NUMBERED),
    "last but one": script('path = sorted(glob.glob(f"{out}/step-*.pt"))[-2]', NUMBERED),
    "fixed name first": script(
        GLOB + '\nif os.path.exists(f"{out}/last.pt"):\n    path = f"{out}/last.pt"', f"{NUMBERED}\n{LAST}"
    ),
    "unseen helper": script(
        'path = max(os.listdir("."))', 'with acme.aside(f"step-{step}") as f:\n    torch.save(state, f)'
    ),
    "pointer": script('path = open("latest").read()', NUMBERED),
    "option": script("path = args.resume", NUMBERED),
}
STRAY = {
    "other name": script(LATEST, LAST, EXISTS),
    "numbered": script(LATEST, NUMBERED, EXISTS),
    "word for number": script('path = Path(out) / "step-last.pt"', NUMBERED, "path.is_file()"),
    "asked for": script(LATEST, LAST, "args.resume"),
    "in the option's folder": script('path = f"{args.resume}/latest.pt"', LAST, "args.resume"),
    "other folder": script('path = f"{out}/checkpoints/last.pt"', LAST, EXISTS),
    "constant folders": script('path = "ckpt/last.pt"', 'torch.save(state, "ckpts/last.pt")', EXISTS),
    "weights and step": script(LATEST, LAST, EXISTS, LOAD.replace('solver.load_state_dict(saved["solver"])\n', "")),
    "output folder": script("path = out", LAST, "args.resume"),
    "listed folder": script(FOLDERS, FILL),
    "library's folder": script(
        ENGINE + 'path = f"{out}/latest"', 'engine.save_state(f"{out}/step-{step}")', EXISTS, "engine.load_state(path)"
    ),
}
FOUND = {
    "copied": script(LATEST, NUMBERED + '\nshutil.copy(f"{out}/step-{step:03d}.pt", f"{out}/latest.pt")', EXISTS),
    "copied into the folder": script(
        LATEST, 'torch.save(state, "/tmp/latest.pt")\nshutil.copy("/tmp/latest.pt", out)', EXISTS
    ),
    "linked by a command": script(LATEST, LAST + '\nsubprocess.run(["ln", "-sf", "last.pt", path])', EXISTS),
    "linked unseen": script(LATEST, LAST + "\nacme.mark_newest(out)", EXISTS),
    "downloaded": script(LATEST + "\nacme.download(path)", LAST, EXISTS),
    "name is an option": script(LATEST, 'torch.save(state, f"{out}/{args.name}")', EXISTS),
    "one of two names": script(LATEST, 'torch.save(state, out + ("/latest.pt" if step % 2 else "/a.pt"))', EXISTS),
    "path is an option": script("path = args.resume", LAST),
    "every launch": script('path = "base/step-9.pt"', LAST, "True"),
    "earlier stage": script('path = "first/final.pt"', 'torch.save(state, "second/last.pt")', EXISTS),
    "weights alone": script(LATEST, LAST, EXISTS, 'net.load_state_dict(torch.load(path)["net"])'),
    "file or folder": script("path = out", LAST, "os.path.isfile(path)"),
    "number by hand": script('path = f"{out}/step-050.pt"', NUMBERED, EXISTS),
}
NAMED = 'new = f"{out}/step-{step:03d}.pt"\ntorch.save(state, new)'
EARLY = {
    "previous": script(GLOB, f"if previous:\n    os.remove(previous)\n{NAMED}\nprevious = new"),
    "all": script(GLOB, 'for old in glob.glob(f"{out}/step-*.pt"):\n    os.remove(old)\n' + NUMBERED),
    "one before": script(GLOB, 'if step:\n    os.remove(f"{out}/step-{step - 1:03d}.pt")\n' + NUMBERED),
    "itself": script(
        'path = f"{out}/last.pt"', "if os.path.exists(path):\n    os.remove(path)\ntorch.save(state, path)"
    ),
}
LATE = {
    "two before": script(GLOB, 'if step:\n    os.remove(f"{out}/step-{step - 2:03d}.pt")\n' + NUMBERED),
    "history": script('path = f"{out}/last.pt"', f"{NUMBERED}\nos.remove(path)\ntorch.save(state, path)"),
    "leftover": script("path = out", 'os.remove("x")\ntorch.save(state, "x")\nos.replace("x", path)'),
}


def each(*tables):
    cases = {f"{code} {name}": (code, text) for code, table in tables for name, text in table.items()}
    return pytest.mark.parametrize(("code", "text"), cases.values(), ids=cases)


@each(("RSM505", UNFINISHED), ("RSM506", EARLY), ("RSM508", STRAY))
def test_it_is_found_and_repaired(code, text, tmp_path):
    assert codes(lint(write(tmp_path, {"train.py": text}), select=[code])) == [code]
    if code != "RSM508":
        resumelint.fix(tmp_path, options(select=[code]), unsafe=True)
        assert codes(lint(tmp_path, select=[code])) == []


@each(("RSM505", WHOLE), ("RSM506", LATE), ("RSM508", FOUND))
def test_a_look_alike_is_clean(code, text, tmp_path):
    assert codes(lint(write(tmp_path, {"train.py": text}), select=[code])) == []
