"""`--inventory`: what was understood of each training run, and what was not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby, product
from pathlib import Path

from resumelint.findings import Location
from resumelint.report.console import WIDTH, Paint, paragraph, place, printable, relative
from resumelint.report.json import Json
from resumelint.report.summary import shortened
from resumelint.results import RunSummary, StateRow, Status

_HEADINGS = ("state", "role", "built", "saved", "restored", "")
_SIGNS = {"yes": "yes", "no": "-", "unknown": "?"}
_LONGEST_NAME = 32


def as_text(runs: Sequence[RunSummary], paint: Paint) -> Iterator[str]:
    idle = [run for run in runs if _has_nothing_to_show(run)] if len(runs) > 1 else []
    for run in sorted((run for run in runs if run not in idle), key=lambda run: not run.resumes):
        words = [
            "training run" if run.has_loop else "checkpoint",
            run.checkpoints,
            "" if run.resumes else "does not resume",
        ]
        where = place(run.location, column=False)
        yield from paragraph(f"{where} ", ", ".join(filter(None, words)), "    ", f"{paint(where, 'bold')} ")
        if run.state:
            yield from _state(run)
        for gap in run.gaps:
            label = "  lost track:"
            yield from paragraph(label, _remark(gap.reason, gap.location), "    ", paint(label, "warning"))
        yield ""
    if idle:
        yield paint("Training runs that save nothing in sight, and do not resume:", "bold")
        for path, in_file in groupby(idle, lambda run: run.location.path):
            rows = (place(run.location, column=False, file="")[1:] for run in in_file)
            yield from paragraph(f"  {printable(relative(path))}:", ", ".join(rows), "    ")
        yield ""


def _has_nothing_to_show(run: RunSummary) -> bool:
    """As with most loops in a project's tests and benchmarks."""
    return not (run.resumes or run.gaps or any(row.saved == "yes" or row.codes for row in run.state))


def _state(run: RunSummary) -> Iterator[str]:
    """The table in the first layout that fits: paths, file names or letters, with the notes beside it or below."""
    notes = [_remark(row.note, row.note_at) for row in run.state]
    marks = {note: f"({number})" for number, note in enumerate(dict.fromkeys(filter(None, notes)), 1)}
    own = run.location.path
    paths = [at.path for row in run.state for at in (row.built, row.saved_at, row.restored_at) if at]
    others = [path for path in dict.fromkeys(paths) if path != own]
    names = [path.stem for path in (own, *others)]
    by_name = {path: path.stem for path in others if names.count(path.stem) == 1}
    by_letter = {path: chr(ord("A") + number % 26) * (number // 26 + 1) for number, path in enumerate(others)}
    for files, below in product(({}, {own: "", **by_name}, {own: "", **by_letter}), ({}, marks)):
        table = _table(run.state, [below.get(note, note) for note in notes], files)
        if max(map(len, table)) <= WIDTH:
            break
    yield from table
    for note, mark in below.items():
        yield from paragraph(f"  {mark}", note, "      ")
    renamed = [path for path in others if files.get(path) not in (None, relative(path))]
    if key := [relative(path) if files[path] == path.stem else f"{files[path]}={relative(path)}" for path in renamed]:
        yield from paragraph("  files:", ", ".join(key), "    ")


def _table(state: Iterable[StateRow], notes: Iterable[str], files: Mapping[Path, str]) -> list[str]:
    rows = [_HEADINGS, *(_cells(row, note, files) for row, note in zip(state, notes, strict=True))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cells(row: StateRow, note: str, files: Mapping[Path, str]) -> tuple[str, ...]:
    def status(sign: Status, location: Location | None) -> str:
        return place(location, column=False, file=files.get(location.path)) if location else _SIGNS[sign]

    return (
        printable(shortened(row.name, _LONGEST_NAME)),
        row.role,
        # A library's global generator is built by no line of the user's.
        "global" if row.role == "rng" and row.built is None else status("unknown", row.built),
        status(row.saved, row.saved_at if row.saved == "yes" else None),
        status(row.restored, row.restored_at if row.restored == "yes" else None),
        "  ".join(filter(None, [", ".join(row.codes), note])),
    )


def _remark(text: str, location: Location | None) -> str:
    return f"{printable(text)} ({place(location, column=False)})" if text and location else printable(text)


def as_json(runs: Iterable[RunSummary]) -> list[Json]:
    return [
        {
            "filename": str(run.location.path),
            "cell": run.location.cell,
            "location": asdict(run.location.start),
            "resumes": run.resumes,
            "has_loop": run.has_loop,
            "checkpoints": run.checkpoints,
            "state": [_row_json(row) for row in run.state],
            "gaps": [{"reason": gap.reason, "place": _place_json(gap.location)} for gap in run.gaps],
        }
        for run in runs
    ]


def _row_json(row: StateRow) -> Json:
    return {
        "name": row.name,
        "role": row.role,
        "built": _place_json(row.built),
        "saved": {"status": row.saved, "place": _place_json(row.saved_at)},
        "restored": {"status": row.restored, "place": _place_json(row.restored_at)},
        "followed": row.followed,
        "codes": list(row.codes),
        "note": row.note,
        "note_place": _place_json(row.note_at),
    }


def _place_json(location: Location | None) -> Json | None:
    if location is None:
        return None
    return {"filename": str(location.path), **asdict(location.start), "cell": location.cell}
