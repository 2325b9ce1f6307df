"""`resumelint generate-shell-completion SHELL`"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

import shtab

from resumelint.cli import arguments, rule, server, verify
from resumelint.config import catalogue
from resumelint.report.console import Console

_PATHS_TOO = {
    "bash": {"complete -o bashdefault -F": "complete -o bashdefault -o default -F"},
    "zsh": {
        "': :_shtab_resumelint_commands'": "': :{_shtab_resumelint_commands; _files}'",
        "      esac\n  esac\n": "        *) _files ;;\n      esac\n  esac\n",
    },
    "fish": {"complete -c resumelint -f\n": "complete -c resumelint -n 'not _shtab_resumelint_using' -f\n"},
}
"""shtab offers only commands where a command may stand. These edits to its scripts offer paths there too."""


def run(words: Sequence[str], out: Console, err: Console) -> int:
    shell = build_parser().parse_args(words).shell
    script = shtab.complete(_whole_program(), shell)
    for old, new in _PATHS_TOO[shell].items():
        script = script.replace(old, new)
    out.write(f"{script}\n")
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="resumelint generate-shell-completion", description="Print a completion script.", allow_abbrev=False
    )
    parser.add_argument("shell", choices=list(_PATHS_TOO))
    return parser


def _whole_program() -> argparse.ArgumentParser:
    """One parser for all commands. It only describes them: argparse cannot take either a command or a path."""
    root = argparse.ArgumentParser(prog="resumelint", add_help=False)
    for action in _annotated(arguments.build_parser())._get_optional_actions():
        root._add_action(action)
    commands = root.add_subparsers()
    for name, parser in {
        "check": arguments.build_parser(),
        "rule": rule.build_parser(),
        "verify": verify.build_parser(),
        "server": server.build_parser(),
        "generate-shell-completion": build_parser(),
    }.items():
        summary = (parser.description or "").partition(". ")[0]
        commands.add_parser(name, parents=[_annotated(parser)], add_help=False, help=summary)
    return root


def _annotated(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    for action in parser._actions:
        if action.metavar in ("PATH", "FILE", "PATTERNS"):
            vars(action)["complete"] = shtab.FILE
        elif action.metavar in ("RULE", "RULES"):
            action.choices = [word for key in catalogue.index().values() for word in (key.code, key.name)]
    return parser
