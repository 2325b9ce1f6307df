"""Rounds of repair, with a toy linter: `todo(...)` is a finding, and its arguments say what its fix does."""

import ast

import pytest

from resumelint.edits.apply import repair
from resumelint.findings import Finding, Fix, Location, Position, TextEdit
from resumelint.source.workspace import Workspace


def lint(workspace, paths):
    findings = []
    for path in paths:
        for node in ast.walk(ast.parse(workspace.read(path).text)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "todo":
                findings.append(finding(path, node, *map(ast.literal_eval, node.args)))
    return findings


def finding(path, node, name, replacement=None, applicability="safe", other=None):
    place = Location(
        path, Position(node.lineno, node.col_offset + 1), Position(node.end_lineno, node.end_col_offset + 1)
    )
    edits = [TextEdit(place, replacement)]
    if replacement == "useless":
        edits = [TextEdit(Location(path, Position(1, 1), Position(1, 1)), "pad\n")]
    elif replacement == "move":
        edits = [
            TextEdit(place, "gone"),
            TextEdit(Location(path, Position(1, 1), Position(1, 1)), ast.unparse(node) + "\n"),
        ]
    elif replacement == "endless":
        edits = [TextEdit(place, f"todo('{name}x', 'endless')")]
    if other:
        edits.append(TextEdit(Location(path.with_name(other), Position(1, 1), Position(1, 1)), "helped\n"))
    fix = Fix("Fix it", applicability, tuple(edits)) if replacement else None
    return Finding("RSM101", "todo", "error", f"{name} at line {node.lineno}", "", place, fix=fix)


def run(folder, files, unsafe=False, locked=()):
    paths = [folder / name for name in files]
    workspace = Workspace({folder / name: code.encode() for name, code in files.items()})

    def once(start):
        return repair(start, lambda w: lint(w, paths), lambda path: path.name not in locked, unsafe)

    repaired = once(workspace)
    after = workspace.with_overlay({path: new for path, (_, new) in repaired.changes.items()})
    assert once(after).changes == {}
    assert repaired.remaining == lint(after, paths)
    assert all(old == workspace.read(path).data for path, (old, _) in repaired.changes.items())
    return repaired, {path.name: new.decode() for path, (_, new) in repaired.changes.items()}


def names(findings):
    return sorted(finding.message.split()[0] for finding in findings)


def test_fixes_combine_and_others_keep_their_identity(tmp_path):
    repaired, files = run(tmp_path, {"a.py": "todo('a', '(1 +\\n 1)'); todo('b', 'B'); todo('c')\ntodo('d', 'D')\n"})
    assert files == {"a.py": "(1 +\n 1); B; todo('c')\nD\n"}
    assert (names(repaired.fixed), names(repaired.remaining), repaired.notes) == (["a", "b", "d"], ["c"], [])
    assert [finding.location.start.row for finding in repaired.fixed] == [1, 1, 2]


@pytest.mark.parametrize(("unsafe", "expected"), [(False, {}), (True, {"a.py": "A"})])
def test_unsafe_fixes_are_opt_in(tmp_path, unsafe, expected):
    repaired, files = run(tmp_path, {"a.py": "todo('a', 'A', 'unsafe')"}, unsafe)
    assert (files, repaired.notes) == (expected, [])


@pytest.mark.parametrize(
    ("replacement", "reason"),
    [
        ("useless", "does not remove the finding"),
        ("move", "does not remove the finding"),
        ("(", "b.py would no longer parse"),
        ("todo('next')", "leave RSM101 behind, which has no fix"),
        ("todo('next', 'N', 'unsafe')", "whose fix needs --unsafe-fixes"),
        ("endless", "whose fix does not work here"),
    ],
)
def test_only_the_guilty_fix_is_rolled_back(tmp_path, replacement, reason):
    bad = f"x\ntodo('bad', {replacement!r})\n"
    repaired, files = run(tmp_path, {"a.py": "todo('a', 'A')", "b.py": bad + "todo('b', 'B')"})
    assert files == {"a.py": "A", "b.py": bad + "B"}
    assert names(repaired.fixed) == ["a", "b"]
    [note] = repaired.notes
    assert note.startswith(f"{tmp_path / 'b.py'}:2: the fix for RSM101 was rolled back")
    assert reason in note


def test_what_a_fix_brings_to_light_is_repaired_and_written_with_it(tmp_path):
    follow_up = "todo('next', 'N', 'safe', 'helper.py')"
    repaired, files = run(tmp_path, {"a.py": f"todo('a', {follow_up!r})", "helper.py": "", "b.py": "todo('b', 'B')"})
    assert files == {"a.py": "N", "helper.py": "helped\n", "b.py": "B"}
    assert names(repaired.fixed) == ["a", "b", "next"]
    assert repaired.groups == [{tmp_path / "a.py", tmp_path / "helper.py"}, {tmp_path / "b.py"}]


def test_a_fix_that_needs_another_file_names_it(tmp_path):
    repaired, files = run(
        tmp_path, {"a.py": "todo('a', 'A', 'safe', 'helper.py')", "helper.py": ""}, locked=["helper.py"]
    )
    assert files == {}
    assert f"it needs {tmp_path / 'helper.py'}" in repaired.notes[0]


def test_files_share_their_rounds(tmp_path):
    workspace = Workspace({tmp_path / f"f{n}.py": b"todo('a', 'A')\ntodo('b', 'B')\n" for n in range(10)})
    lints = []
    repaired = repair(workspace, lambda w: lints.append(w) or lint(w, workspace.overlay), lambda _: True, False)
    assert (len(repaired.fixed), len(lints)) == (20, 3)


def test_a_file_reached_through_a_symlink_too_is_edited_once(tmp_path):
    paths = [tmp_path / "a.py", tmp_path / "link.py"]
    paths[0].write_text("todo('a', 'A')\ntodo('b', 'B')\n")
    paths[1].symlink_to(paths[0])
    repaired = repair(Workspace(), lambda w: lint(w, paths), lambda _: True, False)
    assert [new for _, new in repaired.changes.values()] == [b"A\nB\n"]


def test_a_finding_that_another_fix_displaces_is_not_new(tmp_path):
    path = tmp_path / "a.py"

    def lint_with_one_at_the_end(workspace):
        end = Position(len(workspace.read(path).lines()), 1)
        return [*lint(workspace, [path]), Finding("RSM302", "last", "error", "last", "", Location(path, end, end))]

    workspace = Workspace({path: b"x\ny = todo('a', '1\\nz')\n"})
    repaired = repair(workspace, lint_with_one_at_the_end, lambda _: True, False)
    assert (names(repaired.fixed), names(repaired.remaining), repaired.notes) == (["a"], ["last"], [])
