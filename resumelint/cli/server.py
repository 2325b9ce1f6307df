"""`resumelint server`"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from importlib.util import find_spec

from resumelint.errors import ConfigError
from resumelint.report.console import Console


def run(words: Sequence[str], out: Console, err: Console) -> int:
    build_parser().parse_args(words)
    if find_spec("pygls") is None:
        raise ConfigError(
            'the language server needs the extra `lsp`: run `pip install ".[lsp]"` in a clone of resumelint'
        )
    from resumelint.server import serve

    return serve()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="resumelint server", description="Run the language server.", allow_abbrev=False
    )
    parser.add_argument("--stdio", action="store_true", help="start the server even beside a folder called server")
    return parser
