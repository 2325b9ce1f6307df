"""An editor on a scratch project: pytest-lsp's client, with buffers of its own."""

import asyncio
import re
import sys

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

SERVER = [sys.executable, "-m", "resumelint", "server"]
FIX_ALL = "source.fixAll.resumelint"


def capabilities():
    """Those of VS Code, which counts in UTF-16, watches files and resolves actions."""
    return client_capabilities("visual-studio-code")


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.buffers, self.versions = {}, {}
        self.published, self.registered, self.lens_refreshes = [], [], []

    async def start(self, abilities=None):
        self.client = client = await ClientServerConfig(server_command=SERVER).start()
        features = client.protocol.fm.features
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append
        features[types.CLIENT_REGISTER_CAPABILITY] = lambda params: self.registered.extend(params.registrations)
        features[types.WORKSPACE_CODE_LENS_REFRESH] = self.lens_refreshes.append
        await client.initialize_session(types.InitializeParams(abilities or capabilities(), root_uri=self.uri("")))
        return self

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def open(self, name, text, language="python"):
        uri = self.uri(name)
        self.buffers[uri], self.versions[uri] = text, 1
        item = types.TextDocumentItem(uri, language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        uri = self.uri(name)
        self.buffers[uri] = text
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(version=self.versions[uri], uri=uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        del self.buffers[self.uri(name)], self.versions[self.uri(name)]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def write_watched(self, name, content):
        self.write(name, content)
        event = types.FileEvent(self.uri(name), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    async def lenses(self, name):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(name)))

    async def diagnostics(self, name):
        """The server answers a request only after it has published all that the earlier messages call for."""
        await self.lenses(name)
        return next((list(each.diagnostics) for each in self.published[::-1] if each.uri == self.uri(name)), [])

    async def codes(self, name):
        return [each.code for each in await self.diagnostics(name)]

    async def hover(self, name, position):
        return await self.client.text_document_hover_async(types.HoverParams(self.document(name), position))

    def ask_actions(self, name, within=None, only=None):
        within = within or types.Range(types.Position(0, 0), types.Position(10_000, 0))
        params = types.CodeActionParams(self.document(name), within, types.CodeActionContext([], only))
        # A future, so that the request is sent before anything awaits it.
        return asyncio.wrap_future(self.client.protocol.send_request(types.TEXT_DOCUMENT_CODE_ACTION, params))

    async def action(self, name, title):
        [action] = [each for each in await self.ask_actions(name) if each.title.startswith(title)]
        return action if action.edit else await self.client.code_action_resolve_async(action)

    def apply(self, action):
        """As editors do, it opens the files that the edit needs, and saves none."""
        for change in action.edit.document_changes:
            uri = change.text_document.uri
            assert change.text_document.version == self.versions.get(uri)
            if uri not in self.buffers:
                [path] = [path for path in self.folder.rglob("*.py") if path.as_uri() == uri]
                self.open(uri, path.read_bytes().decode("utf-8-sig"))
            self.type(uri, edited(self.buffers[uri], change.edits))

    def text(self, name):
        return self.buffers[self.uri(name)]

    @property
    def messages(self):
        return [each.message for each in self.client.messages]


def offset(text, position, encoding="utf-16-le"):
    start = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))][position.line]
    size = position.character * len("a".encode(encoding))
    return start + len(text[start:].encode(encoding)[:size].decode(encoding))


def covered(text, within, encoding="utf-16-le"):
    return text[offset(text, within.start, encoding) : offset(text, within.end, encoding)]


def edited(text, edits):
    for edit in reversed(edits):
        text = text[: offset(text, edit.range.start)] + edit.new_text + text[offset(text, edit.range.end) :]
    return text
