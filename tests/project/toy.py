"""A small stand-in for the engine, so that the runner is tested alone. Marks in the files tell it what to do.

TRAIN(), RESTORE(), ALONE()             calls with the effects that toy.yaml gives them
# follow: a/b.py                        the run enters that file; the name is relative to the project's root
# hazard, # related                     a finding at each hazard, with the related places that the run saw
# trainer                               the run is that of a trainer which nothing in its file calls
# do: raise | die | hang | config       the analysis goes wrong
"""

import os
import re
import signal
import time
from dataclasses import replace
from pathlib import Path

from resumelint.errors import ConfigError
from resumelint.findings import Finding, Fix, Location, Position, Related, TextEdit
from resumelint.lint import runner
from resumelint.project.root import find_project
from resumelint.results import FileResult, RunResult, RunSummary
from resumelint.source.text import UnreadableError
from tests.project.layout import SETTINGS

analysed = []


def analyse(path, workspace, settings):
    analysed.append(path)
    text = workspace.read(path).text
    misbehave(path, text)
    root = find_project(workspace, path, settings).root
    followed = [root / name for name in re.findall(r"# follow: (\S+)", text)]
    try:
        sources = [workspace.parse(each).source for each in (path, *followed) if workspace.is_file(each)]
    except UnreadableError as error:
        return FileResult(unreadable=(error.finding(),))

    def places(mark):
        rows = ((source, row) for source in sources for row, line in enumerate(source.lines(), 1) if mark in line)
        return [Location(source.path, Position(row, 1), Position(row, 2)) for source, row in rows]

    related = tuple(Related(place, "saved here") for place in places("# related"))
    findings = tuple(
        Finding("RSM101", "toy", "error", f"from {path.name}", "", at, related, Fix("", "safe", (TextEdit(at, "é"),)))
        for at in places("# hazard")
    )
    summary = next((RunSummary(loop, bool(places("RESTORE()")), "", (), ()) for loop in places("TRAIN()")), None)
    return FileResult(
        (RunResult(str(path) if "# trainer" in text else None, tuple(map(str, followed)), summary, findings),)
    )


def misbehave(path, text):
    if "# do: raise" in text:
        raise KeyError("toy")
    if "# do: config" in text:
        raise ConfigError("bad plugin")
    if "# do: die" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if "# do: hang" in text:
        path.with_suffix(".tmp").write_text(str(os.getpid()))
        path.with_suffix(".tmp").rename(path.with_suffix(".pid"))
        while True:
            time.sleep(0.01)


def run(root, *named, settings=SETTINGS, cache=False, **options):
    """The outcome for these files, or for every file. `analysed` then lists this process's analyses."""
    analysed.clear()
    files = [root / name for name in named] or list(root.rglob("*.py"))
    settings = replace(settings, model_files=(*settings.model_files, Path(__file__).with_suffix(".yaml")))
    return runner.run(files, lambda _: settings, cache=cache, analyser=analyse, **options)


def found(outcome):
    return [f"{each.location.path.name}:{each.location.start.row} {each.message}" for each in outcome.findings]


def entries():
    return sorted(path.name for path in analysed)
