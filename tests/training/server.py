"""A process that imports the training libraries once, then runs each script in a fork of itself.

Its arguments are the modules to import. It reads one JSON request per line and answers each with one JSON line.
It is started by path and imports nothing of the project, so a script sees only its own folder and the libraries.
"""

from __future__ import annotations

import builtins
import gc
import importlib
import json
import os
import runpy
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

RUN_SECONDS = 180


def trace_steps(trace: Path, stop_after: int | None, stop_signal: signal.Signals) -> None:
    """Send the lines that start with "step" to `trace`, and stop the job from inside the print of one of them."""
    plain_print = builtins.print

    def traced_print(*values, **options):
        line = " ".join(map(str, values))
        if not line.startswith("step"):
            plain_print(*values, **options)
            return
        # The file does the counting, so that a forked rank may be the one that prints.
        with trace.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
        if len(trace.read_text(encoding="utf-8").splitlines()) != stop_after:
            return
        if stop_signal == signal.SIGKILL:
            os.killpg(0, stop_signal)
        signal.raise_signal(stop_signal)

    builtins.print = traced_print


def become_fresh_process(request: dict, scratch: Path) -> None:
    """Undo what a fork inherits and a newly started Python would not have."""
    os.setsid()
    os.chdir(request["cwd"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(scratch / "output", os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    tempfile.tempdir = str(scratch)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(RUN_SECONDS)
    sys.modules["torch"].seed()
    sys.modules["numpy"].random.seed()
    sys.argv = [request["script"]]
    sys.path.insert(0, str(Path(request["script"]).parent))
    sys.dont_write_bytecode = True


def run_script(request: dict, scratch: Path) -> int:
    try:
        become_fresh_process(request, scratch)
        trace_steps(scratch / "trace", request["stop_after"], signal.Signals[request["signal"]])
        runpy.run_path(request["script"], run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            print(f"SystemExit: {stop.code}", file=sys.stderr)
            return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def answer(request: dict) -> dict:
    with tempfile.TemporaryDirectory(prefix="run-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        (scratch / "trace").touch()
        pid = os.fork()
        if pid == 0:
            status = 1
            try:
                status = run_script(request, scratch)
                sys.stdout.flush()
                sys.stderr.flush()
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)  # the run's own group: loader workers that outlived it
        return {
            "status": status,
            "trace": (scratch / "trace").read_text(encoding="utf-8").splitlines(),
            "output": (scratch / "output").read_text(encoding="utf-8", errors="replace"),
        }


def serve(modules: list[str]) -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what a library prints must not be taken for an answer
    for module in modules:
        importlib.import_module(module)
    gc.freeze()  # or each fork copies every page that the collector walks
    for line in sys.stdin:
        answers.write(json.dumps(answer(json.loads(line))) + "\n")


if __name__ == "__main__":
    sys.path.remove(str(Path(__file__).resolve().parent))
    serve(sys.argv[1:])
