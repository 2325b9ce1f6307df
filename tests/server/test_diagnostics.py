"""What the editor is shown, and when."""

import pytest
from lsprotocol import types

from tests.front.project import BROKEN, HELPERS, LOOP_ROW, OPTIMIZER_ENTRY, RESTARTS, TRAINER, notebook, on_loop
from tests.server.editor import capabilities, covered

pytestmark = pytest.mark.asyncio
FORGETFUL = HELPERS.replace(OPTIMIZER_ENTRY, "")


async def test_an_unsaved_buffer_is_checked_until_it_is_closed(editor):
    editor.write("train.py", "")
    editor.open("train.py", RESTARTS)
    [found] = await editor.diagnostics("train.py")
    assert (found.code, found.source, found.severity) == ("RSM101", "resumelint", types.DiagnosticSeverity.Error)
    assert found.range.start.line == LOOP_ROW - 1
    assert {each.location.uri for each in found.related_information} == {editor.uri("train.py")}
    assert "# RSM101 " in (await editor.hover("train.py", found.range.start)).contents.value
    assert await editor.hover("train.py", types.Position(0, 0)) is None

    editor.type("train.py", on_loop("# noqa: RSM101"))
    assert await editor.codes("train.py") == []
    editor.type("train.py", RESTARTS)
    assert await editor.codes("train.py") == ["RSM101"]
    editor.close("train.py")
    assert await editor.codes("train.py") == []


async def test_an_edit_to_a_helper_refreshes_its_trainer(editor):
    editor.write("train.py", TRAINER)
    editor.write("checkpoints.py", HELPERS)
    editor.open("train.py", TRAINER)
    editor.open("checkpoints.py", HELPERS)
    [lens] = await editor.lenses("train.py")
    assert lens.command.title == "3 of 3 restored"
    assert TRAINER.splitlines()[lens.range.start.line].startswith("for epoch")

    refreshes = len(editor.lens_refreshes)
    editor.type("checkpoints.py", HELPERS.replace('optimizer.load_state_dict(state["optimizer"])', "pass"))
    [lens] = await editor.lenses("train.py")
    assert lens.command.title == "2 of 3 restored; `optimizer` is not"
    assert len(editor.lens_refreshes) == refreshes + 1

    editor.close("checkpoints.py")  # without saving
    [lens] = await editor.lenses("train.py")
    assert lens.command.title == "3 of 3 restored"


async def test_a_finding_in_a_closed_helper_is_pointed_to_from_the_trainer(editor):
    editor.write("train.py", TRAINER)
    editor.write("checkpoints.py", FORGETFUL)
    editor.open("train.py", TRAINER)
    [found], [pointer] = await editor.diagnostics("checkpoints.py"), await editor.diagnostics("train.py")
    assert pointer.message == f"In checkpoints.py: {found.message}"
    assert pointer.related_information[0].location == types.Location(editor.uri("checkpoints.py"), found.range)

    editor.open("checkpoints.py", FORGETFUL)
    assert (await editor.diagnostics("checkpoints.py"), await editor.codes("train.py")) == ([found], [])
    editor.close("train.py")
    assert await editor.diagnostics("checkpoints.py") == [found]
    editor.close("checkpoints.py")
    assert await editor.codes("checkpoints.py") == []


async def test_a_helper_that_changes_on_disk_is_noticed_without_a_watcher(editor):
    editor.write("checkpoints.py", FORGETFUL)
    editor.open("train.py", TRAINER)
    assert len(await editor.codes("checkpoints.py")) == 1
    editor.write("checkpoints.py", HELPERS)
    assert await editor.codes("checkpoints.py") == []


async def test_a_notebook_speaks_for_the_helper_that_it_calls(editor):
    editor.write("train.ipynb", notebook(TRAINER))
    editor.write("checkpoints.py", FORGETFUL)
    editor.open("checkpoints.py", FORGETFUL)
    [found] = await editor.diagnostics("checkpoints.py")
    assert editor.uri("train.ipynb") in {each.location.uri for each in found.related_information}


@pytest.mark.parametrize(("kind", "encoding"), [("utf-16", "utf-16-le"), ("utf-8", "utf-8"), ("utf-32", "utf-32-le")])
async def test_positions_are_in_the_editors_units(unstarted, kind, encoding):
    abilities = capabilities()
    abilities.general.position_encodings = [kind]
    editor = await unstarted.start(abilities)
    text = "\ufeff# \f \u2028\r\n" + RESTARTS.replace("(x, y) in", "(x, y, 𠮷é) in").replace("\n", "\r\n")
    editor.open("train.py", text)
    [found] = await editor.diagnostics("train.py")
    assert covered(text, found.range, encoding) == "enumerate(loader)"


async def test_half_typed_code_gives_at_most_one_remark(editor):
    editor.open("train.py", BROKEN)
    assert await editor.codes("train.py") == ["RSM901"]
    for end in range(0, len(RESTARTS), 97):
        editor.type("train.py", RESTARTS[:end] + "(\n" + RESTARTS[end:])
        assert len(await editor.codes("train.py")) <= 1
    editor.type("train.py", RESTARTS)
    assert (await editor.codes("train.py"), editor.messages) == (["RSM101"], [])


async def test_what_is_no_python_file_of_the_project_is_left_alone(editor):
    editor.write("resumelint.toml", 'exclude = ["old/"]\n')
    ignored = ["old/train.py", "../site-packages/train.py", "git:/train.py?HEAD", "vscode-notebook-cell:/a.ipynb#1"]
    for name in [*ignored, "untitled:Untitled-1", "new/folder/train"]:
        editor.open(name, RESTARTS)
    editor.open("notes.md", RESTARTS, "markdown")
    for name in [*ignored, "notes.md", "never-opened.py"]:
        assert (await editor.codes(name), list(await editor.ask_actions(name))) == ([], [])
    assert await editor.codes("untitled:Untitled-1") == await editor.codes("new/folder/train") == ["RSM101"]
    assert editor.messages == []


async def test_a_buffer_that_is_open_through_a_link_gets_its_findings(editor):
    editor.write("checkpoints.py", HELPERS)
    (editor.folder / "link.py").symlink_to("checkpoints.py")
    editor.open("train.py", TRAINER)
    editor.open("link.py", FORGETFUL)
    assert (len(await editor.codes("link.py")), await editor.codes("checkpoints.py")) == (1, [])


async def test_settings_are_read_again_and_a_fault_is_shown_once(editor):
    for name in ("one/train.py", "two/train.py"):
        editor.open(name, RESTARTS)
    assert await editor.codes("one/train.py") == ["RSM101"]
    [registration] = editor.registered
    assert {"globPattern": "**/*.toml"} in registration.register_options["watchers"]

    editor.write_watched("one/resumelint.toml", 'ignore = ["RSM101"]\n')
    assert await editor.codes("one/train.py") == []
    editor.write_watched("one/resumelint.toml", "ignor = []\n")
    for number in range(2):
        editor.type("one/train.py", f"{RESTARTS}# {number}\n")
        assert (await editor.codes("one/train.py"), await editor.codes("two/train.py")) == ([], ["RSM101"])
    [message] = editor.messages
    assert "unknown key `ignor`" in message

    editor.write("one/resumelint.toml", "")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.document("one/resumelint.toml")))
    assert await editor.codes("one/train.py") == ["RSM101"]
