"""The messages that the server answers, and the streams that they travel on."""

from __future__ import annotations

import os
import sys
from functools import partial
from typing import BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from resumelint.server import actions, diagnostics
from resumelint.server.checking import Checked
from resumelint.server.documents import python_path
from resumelint.server.lenses import lenses
from resumelint.server.session import Session, StaleError

_WATCHED = ("*.py", "*.toml", "*.yaml", "*.yml", "*.lock", "requirements*.txt", "*baseline*.json")
"""Code, settings, model files, pinned versions and baselines."""


def serve() -> int:
    """Speak on standard input and output until the editor leaves. Returns the exit status."""
    session = Session()
    session.feature(types.INITIALIZED)(_watch_files)
    session.feature(types.SHUTDOWN)(_shut_down)
    session.feature(types.TEXT_DOCUMENT_DID_OPEN)(_edited)
    session.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_edited)
    session.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_changed)
    session.feature(types.TEXT_DOCUMENT_DID_SAVE)(_changed)
    session.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_changed)
    session.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_changed)
    session.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    session.feature(types.TEXT_DOCUMENT_CODE_LENS)(_code_lenses)
    kinds = types.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL], resolve_provider=True)
    session.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(_code_actions)
    session.feature(types.CODE_ACTION_RESOLVE)(_resolve)
    try:
        session.start_io(*_take_streams())
    finally:
        session.stop_working()
    return 0 if session.was_shut_down else 1


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on, what a plugin or its child process prints goes to standard error, and it reads nothing."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


# pygls hands the server to a function whose first parameter is named `ls`.
def _watch_files(ls: Session, params: types.InitializedParams) -> None:
    if ls.supports("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [types.FileSystemWatcher(f"**/{pattern}") for pattern in _WATCHED]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([registration]))


def _shut_down(ls: Session, params: None) -> None:
    ls.was_shut_down = True
    ls.stop_working()


def _changed(ls: Session, params: object) -> None:
    ls.changed()


def _edited(ls: Session, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    if python_path(ls.workspace.get_text_document(params.text_document.uri), ls.root):
        ls.changed()


async def _hover(ls: Session, params: types.HoverParams) -> types.Hover | None:
    checked = await _as_asked(ls, params.text_document.uri)
    return diagnostics.hover(checked, params.text_document.uri, params.position) if checked else None


async def _code_lenses(ls: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    return lenses(await ls.current(), params.text_document.uri)


async def _code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, only = params.text_document.uri, params.context.only
    if not (checked := await _as_asked(ls, uri)):
        return []
    offers = actions.quick_fixes(checked, uri, params.range) if actions.is_wanted(actions.QUICK_FIX, only) else []
    offers = [_for_client(ls, offer) for offer in offers]
    if actions.is_wanted(actions.FIX_ALL, only) and actions.files_to_fix(checked, uri):
        offer = types.CodeAction("Fix all that resumelint can fix safely", actions.FIX_ALL, data=uri)
        # It takes several checks, and editors ask for actions at each move of the cursor.
        if not only and "edit" in (ls.supports("text_document.code_action.resolve_support.properties") or ()):
            offers.append(offer)
        elif only or offers:
            offers.append(await _resolve(ls, offer, chosen=bool(only)))
    return offers


async def _resolve(ls: Session, action: types.CodeAction, chosen: bool = True) -> types.CodeAction:
    if action.kind != actions.FIX_ALL or action.edit:
        return action
    checked = await ls.current()
    if not isinstance(action.data, str) or action.data not in checked.snapshot.buffers:
        raise JsonRpcContentModified
    try:
        action.edit, notes = await ls.work(partial(actions.fix_all, checked, action.data))
    except StaleError:
        raise JsonRpcContentModified from None
    if notes and chosen:
        ls.tell("\n".join(notes), types.MessageType.Info)
    return _for_client(ls, action)


async def _as_asked(ls: Session, uri: str) -> Checked | None:
    """None if the buffer has changed since the request, whose positions then mean nothing."""
    version = ls.workspace.get_text_document(uri).version
    checked = await ls.current()
    buffer = checked.snapshot.buffers.get(uri)
    return checked if buffer and buffer.version == version else None


def _for_client(ls: Session, action: types.CodeAction) -> types.CodeAction:
    if action.edit and not ls.supports("workspace.workspace_edit.document_changes"):
        action.edit = actions.without_versions(action.edit)
    return action
