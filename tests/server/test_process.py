"""The server as a process. A plugin shows what happens inside a check, and can hold one up."""

import asyncio
import os
import textwrap

import pytest
from lsprotocol import types

from tests.front.project import RESTARTS, on_loop

pytestmark = pytest.mark.asyncio
PLUGIN = """\
import gc, os, subprocess, sys
from resumelint.plugin import Hazard, Message, Rule, RuleInfo

print("imported")

def check(run):
{body}
    return []

RULES = [Rule(RuleInfo(code="ACM101", name="probe", summary="Probes.", messages={messages}), check)]
"""


def with_plugin(editor, body):
    messages = '{"default": Message(text="Probed", help="Nothing.")}'
    editor.write("../probe.py", PLUGIN.format(body=textwrap.indent(body, "    "), messages=messages))
    editor.write("resumelint.toml", 'plugins = ["probe"]\n')


async def test_a_plugin_cannot_disturb_the_streams(editor):
    noise = "Content-Length: 3\\r\\n\\r\\n"
    child = "subprocess.run([sys.executable, '-c', 'import sys; print(sys.stdin.read())'], check=True)"
    with_plugin(editor, f"print('{noise}', flush=True)\nos.write(1, b'{noise}')\n{child}")
    editor.open("train.py", RESTARTS)
    assert (await editor.codes("train.py"), editor.messages, editor.client.error) == (["RSM101"], [], None)


async def test_a_plugins_rule_has_its_page(editor):
    with_plugin(editor, "return [Hazard(run.with_role('model')[0].built)]")
    editor.open("train.py", on_loop("# noqa: RSM101"))
    [found] = await editor.diagnostics("train.py")
    assert (await editor.hover("train.py", found.range.start)).contents.value.startswith("# ACM101 probe")


async def test_errors_in_a_check_are_shown_once_and_logged(editor):
    with_plugin(editor, "raise ValueError(os.urandom(8).hex())")
    editor.open("train.py", RESTARTS)
    assert await editor.codes("train.py") == ["RSM101"]
    editor.type("train.py", f"{RESTARTS}\n")
    assert await editor.codes("train.py") == ["RSM101"]
    assert (len(editor.messages), len(editor.client.log_messages)) == (1, 2)
    assert "ValueError" in editor.messages[0]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
async def test_work_that_an_edit_overtakes_is_dropped(editor, tmp_path):
    os.mkfifo(tmp_path / "gate")
    with_plugin(editor, "if os.path.exists('gate'):\n    open('gate').read()")
    editor.open("train.py", RESTARTS)
    with await asyncio.to_thread(open, tmp_path / "gate", "w"):  # the first check now waits in the plugin
        os.unlink(tmp_path / "gate")
        overtaken = editor.ask_actions("train.py")
        editor.client.protocol.send_request(types.TEXT_DOCUMENT_CODE_LENS, lens_request(editor), msg_id="given up")
        editor.client.cancel_request(types.CancelParams("given up"))
        editor.type("train.py", f"\n{RESTARTS}")
        editor.type("train.py", f"\n\n{RESTARTS}")
        # This needs no check, so its answer shows that the server has read the edits.
        await editor.client.code_action_resolve_async(types.CodeAction("nothing"))
    assert list(await overtaken) == []
    assert [(each.version, len(each.diagnostics)) for each in editor.published] == [(3, 1)]


def lens_request(editor):
    return types.CodeLensParams(editor.document("train.py"))


async def test_edits_leave_nothing_behind(editor, tmp_path):
    with_plugin(editor, "with open('objects', 'a') as log:\n    print(len(gc.get_objects()), file=log)")
    editor.open("train.py", RESTARTS)
    for number in range(20):
        editor.type("train.py", RESTARTS + f"unused = {number}\n" * 200)
        assert await editor.codes("train.py") == ["RSM101"]
    counts = [int(line) for line in (tmp_path / "objects").read_text().split()]
    # By then the small caches are full, and every fifth check collects. A kept version has 200 statements.
    assert counts[-1] - counts[-6] < 5 * 200


async def test_the_exit_status_tells_whether_it_was_asked_to_shut_down(unstarted):
    for polite, status in ((True, 0), (False, 1)):
        editor = await unstarted.start()
        process = editor.client._server
        editor.open("train.py", RESTARTS)
        if polite:
            await editor.client.shutdown_session()
        else:
            process.stdin.close()
        assert await process.wait() == status
        editor.client.capabilities = None  # so that no second shutdown is sent
        await editor.client.stop()
