"""Quick fixes, "suppress this" and "fix all"."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import resumelint
from resumelint.config import catalogue
from tests.front.project import HELPERS, OPTIMIZER_ENTRY, RESTARTS, TRAINER, on_loop
from tests.server.editor import FIX_ALL, edited

pytestmark = pytest.mark.asyncio
FORGETFUL = HELPERS.replace(OPTIMIZER_ENTRY, "")
UNSAFE = catalogue.rule("RSM501").faulty


def by_the_command(path, data, unsafe=False):
    report = resumelint.fix(path, resumelint.Options(no_cache=True), unsafe=unsafe, write=False, sources={path: data})
    return report.changes[path][1]


async def test_the_edits_give_what_the_command_gives(editor):
    shapes = {
        "plain.py": (RESTARTS, "utf-8"),
        "windows.py": ("\ufeff" + RESTARTS.replace("\n", "\r\n"), "utf-8"),
        "wide.py": ("# \f \u2028\n" + on_loop("# 🙂").rstrip(), "utf-8"),
        "latin.py": ("# coding: latin-1\n" + on_loop("# é"), "latin-1"),
    }
    for name, (text, encoding) in shapes.items():
        editor.open(name, text)
        expected = by_the_command(editor.folder / name, text.encode(encoding)).decode(encoding)
        for title in ("Fix RSM101", "Fix all"):
            editor.type(name, text)
            editor.apply(await editor.action(name, title))
            assert (editor.text(name), await editor.codes(name)) == (expected, []), (name, title)


async def test_text_that_its_encoding_cannot_hold_is_never_edited(editor):
    editor.open("train.py", "# coding: latin-1\n" + on_loop("# 🙂"))
    assert await editor.codes("train.py") == ["RSM101"]
    assert list(await editor.ask_actions("train.py", only=["quickfix"])) == []
    assert list((await editor.action("train.py", "Fix all")).edit.document_changes) == []


async def test_a_finding_is_suppressed_from_anywhere_on_its_line(editor):
    editor.open("untitled:1", RESTARTS)
    [found] = await editor.diagnostics("untitled:1")
    margin, top = types.Position(found.range.start.line, 0), types.Position(0, 0)
    assert list(await editor.ask_actions("untitled:1", types.Range(top, top), ["quickfix"])) == []
    repair, suppression = await editor.ask_actions("untitled:1", types.Range(margin, margin), ["quickfix"])
    assert (repair.is_preferred, suppression.is_preferred, list(repair.diagnostics)) == (True, False, [found])
    editor.apply(suppression)
    assert (editor.text("untitled:1"), await editor.codes("untitled:1")) == (on_loop("# noqa: RSM101"), [])


async def test_an_unsafe_fix_is_marked_and_left_out_of_fix_all(editor):
    editor.open("train.py", UNSAFE)
    action = await editor.action("train.py", "Unsafe fix for ")
    assert not action.is_preferred
    assert list(await editor.ask_actions("train.py", only=["source.fixAll"])) == []
    editor.apply(action)
    assert await editor.codes("train.py") == []


@pytest.mark.parametrize("title", ["Fix RSM", "Fix all"])
async def test_a_fix_reaches_a_closed_file_and_nothing_is_written(editor, title):
    files = {"train.py": TRAINER.encode(), "checkpoints.py": b"\xef\xbb\xbf" + FORGETFUL.encode()}
    for name, data in files.items():
        editor.write(name, data)
    editor.open("train.py", TRAINER)
    editor.apply(await editor.action("train.py", title))
    assert "optimizer.state_dict()" in editor.text("checkpoints.py")
    assert await editor.codes("train.py") == await editor.codes("checkpoints.py") == []
    assert {path.name: path.read_bytes() for path in editor.folder.iterdir() if path.is_file()} == files


async def test_fix_all_is_worked_out_for_the_text_at_the_time_it_is_chosen(editor):
    editor.open("train.py", RESTARTS)
    [offer] = [each for each in await editor.ask_actions("train.py") if each.kind == FIX_ALL]
    assert offer.edit is None
    editor.type("train.py", f"# moved\n\n{RESTARTS}")
    editor.apply(await editor.client.code_action_resolve_async(offer))
    assert (editor.text("train.py")[:8], await editor.codes("train.py")) == ("# moved\n", [])
    editor.close("train.py")
    with pytest.raises(JsonRpcException, match="Content Modified"):
        await editor.client.code_action_resolve_async(offer)


async def test_a_client_without_capabilities_gets_plain_edits(unstarted):
    editor = await unstarted.start(types.ClientCapabilities())
    editor.open("train.py", RESTARTS)
    repair, _, everything = await editor.ask_actions("train.py")
    texts = {edited(RESTARTS, each.edit.changes[editor.uri("train.py")]) for each in (repair, everything)}
    assert texts == {by_the_command(editor.folder / "train.py", RESTARTS.encode()).decode()}
    assert editor.registered == editor.lens_refreshes == []
