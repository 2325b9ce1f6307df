"""Each training loop's inventory in one line."""

from __future__ import annotations

from lsprotocol import types

from resumelint.report.summary import count, some
from resumelint.results import RunSummary, StateRow
from resumelint.server.checking import Checked


def lenses(checked: Checked, uri: str) -> list[types.CodeLens]:
    return [
        types.CodeLens(checked.snapshot[run.location.path].range(run.location), types.Command(one_line(run), ""))
        for run in checked.loops.get(uri, ())
    ]


def one_line(run: RunSummary) -> str:
    gaps = [f"lost track in {count(len(run.gaps), 'place')}"] if run.gaps else []
    if not run.resumes:
        return "; ".join([run.checkpoints, *(gaps or ["no restore in sight"])])
    rows = [row for row in run.state if not _needs_no_saving(row)]
    restored = [row for row in rows if row.restored == "yes"]
    parts = [
        f"{len(restored)} of {len(rows)} restored",
        _naming([row for row in rows if row.restored == "no"], "is not", "are not"),
        _naming([row for row in rows if row.restored == "unknown"], "is not followed", "are not followed"),
        _naming([row for row in restored if row.codes], "has a finding", "have findings"),
        *gaps,
    ]
    return "; ".join(filter(None, parts))


def _needs_no_saving(row: StateRow) -> bool:
    return row.restored == "no" and row.followed and bool(row.note) and not row.codes


def _naming(rows: list[StateRow], one: str, many: str) -> str:
    names = [f"`{' '.join(row.name.split())}`" for row in rows]
    return f"{some(names)} {one if len(rows) == 1 else many}" if rows else ""
