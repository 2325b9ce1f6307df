"""`--inventory`: what was understood of each training run, and what was not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from resumelint.findings import Location
from resumelint.report.console import Paint, place, printable
from resumelint.report.json import Json, position
from resumelint.results import RunSummary, StateRow, Status

_HEADINGS = ("state", "role", "built", "saved", "restored", "")
_SIGNS = {"yes": "yes", "no": "-", "unknown": "?"}


def as_text(runs: Iterable[RunSummary], paint: Paint) -> Iterator[str]:
    for run in runs:
        words = ["training run", printable(run.checkpoints), "" if run.resumes else "does not resume"]
        yield f"{paint(place(run.location, column=False), 'bold')}  {', '.join(filter(None, words))}"
        if run.state:
            yield from _table([_HEADINGS, *map(_cells, run.state)])
        for gap in run.gaps:
            yield f"  {paint('lost track:', 'warning')} {_remark(gap.reason, gap.location)}"
        yield ""


def _cells(row: StateRow) -> tuple[str, ...]:
    return (
        printable(row.name),
        row.role,
        # A library's global generator is built by no line of the user's.
        "global" if row.role == "rng" and row.built is None else _status("unknown", row.built),
        _status(row.saved, row.saved_at if row.saved == "yes" else None),
        _status(row.restored, row.restored_at if row.restored == "yes" else None),
        "  ".join(filter(None, [", ".join(row.codes), _remark(row.note, row.note_at)])),
    )


def _status(status: Status, location: Location | None) -> str:
    return place(location, column=False) if location else _SIGNS[status]


def _remark(text: str, location: Location | None) -> str:
    return f"{printable(text)} ({place(location, column=False)})" if text and location else printable(text)


def _table(rows: list[tuple[str, ...]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def as_json(runs: Iterable[RunSummary]) -> list[Json]:
    return [
        {
            "filename": str(run.location.path),
            "cell": run.location.cell,
            "location": position(run.location.start),
            "resumes": run.resumes,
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
    return {"filename": str(location.path), **position(location.start), "cell": location.cell}
