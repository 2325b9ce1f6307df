"""`resumelint server`: a language server over `check` and `fix`. Importing it needs the extra `lsp`."""

from resumelint.server.protocol import serve

__all__ = ["serve"]
