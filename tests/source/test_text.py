import os
from pathlib import Path

import pytest

from resumelint.findings import Location, Position, TextEdit
from resumelint.source.limits import MAX_CODE_BYTES
from resumelint.source.text import SourceText, UnreadableError
from resumelint.source.workspace import Workspace

PATH = Path("train.py").absolute()


def edit(start, end, content):
    return TextEdit(Location(PATH, Position(*start), Position(*end)), content)


@pytest.mark.parametrize(
    ("data", "row", "column", "newline"),
    [
        (b"a = 1\nb = old\n", 2, 5, "\n"),
        (b"\xef\xbb\xbfb = old\r\nc = 2\r\n", 1, 5, "\r\n"),
        (b"a = 1\rb = old\r", 2, 5, "\r"),
        (b"a = 1\r\nc = 2\nb = old", 3, 5, "\r\n"),
        (b"\x0ca = '\x0c'\nif a:\n\tb = old\n", 3, 6, "\n"),
        ("a = '\u2028\x85'\né, b = '😀', old\n".encode(), 2, 13, "\n"),
        (b"#!/bin/python\r# coding: latin-1\rb = '\xe9', old\r", 3, 10, "\r"),
        (b"# Jos\xe9\n# coding: latin-1\nb = old\n", 3, 5, "\n"),
        (b"# -*- coding: utf-8-unix -*-\nb = '\xc3\xa9', old\n", 2, 10, "\n"),
        # Both spellings of the same sign, and a character whose second byte is a backslash.
        (b"# coding: cp932\nb = '\x87\x90\x81\xe0\x95\x5c', old  # \x87\x90\n", 2, 12, "\n"),
        ("# coding: iso2022_jp\nb = '表', old\n".encode("iso2022_jp"), 2, 10, "\n"),
    ],
)
def test_an_edit_changes_no_other_byte(data, row, column, newline):
    source = SourceText(PATH, data)
    change = edit((row, column), (row, column + 3), "newer")
    assert source.text[slice(*source.offsets(change.location))] == "old"
    assert source.lines()[row - 1][column - 1 :].startswith("old")
    assert source.newline == newline
    assert source.apply([change]) == data.replace(b"old", b"newer")
    assert source.apply([]) == data


def test_insertions_at_one_place_keep_their_order_and_come_before_a_replacement():
    edits = [edit((1, 1), (1, 2), "X"), edit((1, 1), (1, 1), "b"), edit((1, 1), (1, 1), "a"), edit((2, 1), (2, 1), "!")]
    assert SourceText(PATH, b"xy").apply(edits) == b"baXy!"


def test_edits_that_overlap_or_do_not_fit_the_encoding_are_refused():
    source = SourceText(PATH, b"# coding: ascii\nabc\n")
    with pytest.raises(ValueError, match="overlap"):
        source.apply([edit((2, 1), (2, 3), ""), edit((2, 2), (2, 4), "")])
    with pytest.raises(ValueError, match="ascii"):
        source.apply([edit((2, 1), (2, 1), "é")])


@pytest.mark.parametrize(
    ("data", "reason", "place"),
    [
        (b"a = 1\r\nb = '\xc3\xa9\xff'\n", "byte 0xff is not valid utf-8", (2, 7)),
        (b"a = 1\n# coding: latin-1\nb = '\xe9'\n", "not valid utf-8", (3, 6)),
        (b"\xef\xbb\xbfb = '\xff'\n", "byte 0xff is not valid utf-8;", (1, 6)),
        (b"# coding: uft-8\n", "unknown encoding: uft-8", (1, 1)),
        (b"# coding: hex\n", "'hex' is not a text encoding", (1, 1)),
        (b"\xef\xbb\xbf# coding: latin-1\n", "byte order mark", (1, 1)),
        ("a = 1\n".encode("utf-16"), "byte 0xff is not valid utf-8; save it as UTF-8", (1, 1)),
        pytest.param(b"#" * (MAX_CODE_BYTES + 1), "limit of 2 MiB", (1, 1), id="large"),
    ],
)
def test_undecodable_files_say_where_and_why(data, reason, place):
    with pytest.raises(UnreadableError, match=reason) as caught:
        SourceText(PATH, data)
    assert (caught.value.row, caught.value.column) == place


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_what_is_not_a_regular_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "loop.py").symlink_to("loop.py")
    for name, reason in [("pipe.py", "not a regular file"), ("loop.py", "cannot be opened"), ("gone.py", "No such")]:
        with pytest.raises(UnreadableError, match=reason):
            Workspace().read(tmp_path / name)


def test_an_overlay_stands_in_for_the_disk_even_through_a_link(tmp_path):
    real, link, new = tmp_path / "real.py", tmp_path / "link.py", tmp_path / "sub" / "new.py"
    real.write_text("a = 1\n")
    link.symlink_to(real)
    plain = Workspace()
    assert plain.read(link).text == "a = 1\n"
    changed = plain.with_overlay({real: b"a = 2\n", new: b""})
    assert (changed.read(real).text, changed.read(link).text, plain.read(real).text) == ("a = 2\n",) * 2 + ("a = 1\n",)
    assert changed.is_file(new) and changed.is_dir(new.parent) and not plain.is_file(new)


def test_a_recording_holds_what_was_asked_before_and_notices_a_change(tmp_path):
    path = tmp_path / "a.py"
    path.write_text("a = 1\n")
    workspace = Workspace()
    parsed = workspace.parse(path)
    with workspace.recording() as seen:
        assert workspace.parse(path) is parsed
    assert Workspace().agrees_with(seen)
    path.write_text("a = 2\n")
    assert not Workspace().agrees_with(seen)
    assert Workspace().parse(path).source.text == "a = 2\n"
