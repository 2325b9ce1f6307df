"""Quick fixes, "suppress this" and "fix all", as edits for the editor to apply. Nothing is written here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from resumelint.config.catalogue import UNREADABLE_FILE, UNUSED_NOQA
from resumelint.findings import TextEdit
from resumelint.lint.api import fix
from resumelint.lint.linter import Progress
from resumelint.lint.suppressions import noqa_edits
from resumelint.report.summary import fix_notes
from resumelint.server.checking import OPTIONS, Checked, Mark
from resumelint.server.diagnostics import diagnostic, marks_in
from resumelint.server.documents import Snapshot
from resumelint.source.layout import Layout
from resumelint.source.text import SourceText, UnreadableError

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = "source.fixAll.resumelint"


def is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(f"{getattr(each, 'value', each)}.") for each in only)


def quick_fixes(checked: Checked, uri: str, within: types.Range) -> list[types.CodeAction]:
    """For the findings on these lines, wherever in a line the cursor stands."""
    lines = types.Range(types.Position(within.start.line, 0), types.Position(within.end.line, 2**31 - 1))
    marks, snapshot = list(marks_in(checked, uri, lines)), checked.snapshot
    actions: dict[str, types.CodeAction] = {}
    for offer in (_repair, _suppression):
        for mark in marks:
            with suppress(ValueError, UnreadableError):  # as for a fix in a notebook
                for action in offer(mark, snapshot):
                    actions.setdefault(repr((action.title, action.edit)), action)
    return list(actions.values())


def files_to_fix(checked: Checked, uri: str) -> list[Path]:
    """The file, and the others that the safe fixes of its findings edit. None at all if it has no such fix."""
    fixes = [each for mark in checked.marks.get(uri, ()) if (each := mark.finding.fix)]
    edited = {edit.location.path for each in fixes if each.applicability == "safe" for edit in each.edits}
    own = checked.snapshot.buffers[uri].path
    return sorted({own, *(checked.snapshot[path].path for path in edited)}) if edited else []


def fix_all(checked: Checked, uri: str, progress: Progress) -> tuple[types.WorkspaceEdit, list[str]]:
    """The edit, and what the command would remark on it. It runs off the event loop."""
    snapshot = checked.snapshot
    paths = [path for path in files_to_fix(checked, uri) if path.suffix != ".ipynb"]
    sources = {**{path: snapshot[path].data for path in paths}, **snapshot.sources}
    report = fix(paths, OPTIONS, write=False, sources=sources, progress=progress)
    try:
        return _edit({path: after for path, (_, after) in report.changes.items()}, snapshot), fix_notes(report)
    except ValueError as error:
        return _edit({}, snapshot), [str(error)]


def without_versions(edit: types.WorkspaceEdit) -> types.WorkspaceEdit:
    """For a client that does not take `documentChanges`."""
    changes = [each for each in edit.document_changes or () if isinstance(each, types.TextDocumentEdit)]
    return types.WorkspaceEdit(
        changes={
            each.text_document.uri: [edit for edit in each.edits if isinstance(edit, types.TextEdit)]
            for each in changes
        }
    )


def _repair(mark: Mark, snapshot: Snapshot) -> Iterator[types.CodeAction]:
    if own := mark.finding.fix:
        safe = own.applicability == "safe"
        title = f"{'Fix' if safe else 'Unsafe fix for'} {mark.finding.code}: {own.message}"
        yield _action(title, own.edits, mark, snapshot, preferred=safe)


def _suppression(mark: Mark, snapshot: Snapshot) -> Iterator[types.CodeAction]:
    finding = mark.finding
    if finding.code not in (UNREADABLE_FILE, UNUSED_NOQA):
        layout = Layout(SourceText(finding.location.path, snapshot[finding.location.path].data))
        yield _action(f"Suppress {finding.code} with a comment", noqa_edits(layout, [finding]), mark, snapshot)


def _action(
    title: str, edits: Sequence[TextEdit], mark: Mark, snapshot: Snapshot, preferred: bool = False
) -> types.CodeAction:
    by_file: dict[Path, list[TextEdit]] = {}
    for edit in edits:
        by_file.setdefault(snapshot[edit.location.path].path, []).append(edit)
    contents = {path: SourceText(path, snapshot[path].data).apply(own) for path, own in by_file.items()}
    others = [path.name for path in by_file if path != snapshot[mark.location.path].path]
    return types.CodeAction(
        title=f"{title} (edits {', '.join(others)})" if others else title,
        kind=QUICK_FIX,
        diagnostics=[diagnostic(mark, snapshot)],
        is_preferred=preferred,
        edit=_edit(contents, snapshot),
    )


def _edit(contents: Mapping[Path, bytes], snapshot: Snapshot) -> types.WorkspaceEdit:
    """Each buffer's version goes with it, so that the editor refuses the edit once the buffer has changed."""
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(uri=file.uri, version=file.version), file.edits_to(data)
            )
            for path, data in contents.items()
            for file in [snapshot[path]]
        ]
    )
