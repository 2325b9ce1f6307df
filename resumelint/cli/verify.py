"""`resumelint verify [OPTIONS] -- COMMAND...`"""

from __future__ import annotations

import argparse
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from resumelint.cli.arguments import comma_list
from resumelint.report import verification
from resumelint.report.console import Console
from resumelint.report.progress import StageLine
from resumelint.verify import api
from resumelint.verify.outcome import KILL_POINTS
from resumelint.verify.trial import DEFAULT_TOLERANCE

_STATUS = {"exact": 0, "diverges": 1, "crashes": 1, "inconclusive": 2}


def run(words: Sequence[str], out: Console, err: Console) -> int:
    """`words` are those after `verify`."""
    split = words.index("--") if "--" in words else len(words)
    options = list(words[:split])
    if "--resume-args" in options[:-1]:  # or argparse would take a value such as `--resume` for an option
        at = options.index("--resume-args")
        options[at : at + 2] = ["=".join(options[at : at + 2])]
    parser = build_parser()
    if not words[split + 1 :]:
        parser.parse_known_args(options)  # for --help
        parser.error("give the training command after `--`")
    args = vars(parser.parse_args(options))
    as_json = args.pop("output_format") == "json"
    with StageLine(err) as progress, _interrupted_by_sigterm():
        result = api.verify_resume(words[split + 1 :], progress=progress, **args)
    if as_json:
        out.json(verification.as_json(result))
    else:
        out.lines(verification.as_text(result, out.paint))
    return _STATUS[result.verdict]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="resumelint verify",
        usage="resumelint verify [OPTIONS] -- COMMAND...",
        description="Run a training command, kill it, resume it, and name the state that was lost. "
        "{out} in the command is a scratch folder for its output.",
        epilog="exit status: 0 exact, 1 diverges or crashes, 2 inconclusive or bad usage",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--resume-args", default="", metavar="TEXT", help="add this on a restart; {checkpoint} is the newest save")
    add("--kill-points", type=comma_list, metavar="KINDS", help=f"try only these, of {', '.join(KILL_POINTS)}")
    add(
        "--steps",
        type=int,
        default=api.DEFAULT_STEPS,
        metavar="N",
        help="compare this many steps after each kill (default: %(default)s)",
    )
    add(
        "--tolerance",
        type=float,
        metavar="SHARE",
        help=f"how far gradients may vary between launches (default: {DEFAULT_TOLERANCE}, less where they do not)",
    )
    add(
        "--time-limit",
        type=float,
        default=api.DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        help="end each launch after this long (default: %(default)g)",
    )
    add("--keep", action="store_true", help="keep the scratch folder, with each launch's output")
    add("--output-format", choices=["full", "json"], default="full", help="default: full")
    return parser


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    """So that a cancelled CI job is cleaned up before `verify` ends, as after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
