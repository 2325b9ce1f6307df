"""The fixes as a libcst codemod: `python -m libcst.tool codemod -x resumelint.codemod.FixResume PATH`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

import libcst as cst
from libcst.codemod import CodemodCommand, CodemodContext

from resumelint.cli.arguments import comma_list
from resumelint.config.options import Options, absolute
from resumelint.lint.api import fix
from resumelint.report.summary import fix_notes


class FixResume(CodemodCommand):
    """libcst transforms one module at a time, so a fix that needs a second file is left out, with a warning."""

    DESCRIPTION = "Repair the ways a training script fails to resume from its checkpoint."

    @staticmethod
    def add_args(arg_parser: argparse.ArgumentParser) -> None:
        arg_parser.add_argument("--select", type=comma_list, metavar="RULES", help="fix only these rules")
        arg_parser.add_argument("--strict", action="store_true", help="turn on the strict rules")
        arg_parser.add_argument("--unsafe-fixes", action="store_true", help="apply the unsafe fixes too")

    def __init__(
        self,
        context: CodemodContext,
        select: Sequence[str] | None = None,
        strict: bool = False,
        unsafe_fixes: bool = False,
    ) -> None:
        super().__init__(context)
        self._options = Options(select=select, strict=strict, force_exclude=True, jobs=1)
        self._unsafe = unsafe_fixes

    def transform_module_impl(self, tree: cst.Module) -> cst.Module:
        path = absolute(self.context.filename or "-")
        report = fix([path], self._options, unsafe=self._unsafe, write=False, sources={path: tree.bytes})
        for message in (*fix_notes(report), *report.errors):
            self.warn(message)
        return cst.parse_module(report.changes[path][1]) if path in report.changes else tree
