"""The command line's options, and which of them go together."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import fields
from functools import partial

from resumelint import __version__
from resumelint.config.options import Options

STDIN = "-"
TEXT_FORMATS = ("full", "concise")
_FORMATS = (*TEXT_FORMATS, "json", "sarif", "github", "gitlab", "junit")
_USAGE = """resumelint [check] [OPTIONS] [PATH...]
       resumelint rule RULE | --all
       resumelint verify [OPTIONS] -- COMMAND...
       resumelint server [--stdio]
       resumelint generate-shell-completion SHELL"""
_EPILOG = "exit status: 0 clean, 1 findings left, 2 bad usage, bad configuration or an internal error"


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Exits with status 2 on bad usage."""
    parser = build_parser()
    # Some releases of argparse take a path such as `--fix` for an option even after `--`.
    split = words.index("--") if "--" in words else len(words)
    args = parser.parse_intermixed_args(words[:split])
    args.paths = [*args.paths, *words[split + 1 :]]
    args.stdin = STDIN in args.paths or args.stdin_filename is not None
    if problem := _conflict(args):
        parser.error(problem)
    return args


def options_of(args: argparse.Namespace) -> Options:
    given = {field.name: getattr(args, field.name) for field in fields(Options)}
    given["no_baseline"] |= args.write_baseline is not None
    return Options(**given)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="resumelint",
        usage=_USAGE,
        description="Find and repair the ways a training script fails to resume from its checkpoint.",
        epilog=_EPILOG,
        allow_abbrev=False,
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: .); - is standard input")
    for add_group in (_add_choose, _add_repair, _add_adopt, _add_show, _add_run, add_common):
        add_group(parser)
    return parser


def _add_choose(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("choose", "RULES are codes, prefixes, names or ALL, with commas.").add_argument
    add_list = partial(add, type=comma_list, action="extend")
    add_list("--select", metavar="RULES", help="run only these rules")
    add_list("--extend-select", default=[], metavar="RULES", help="run these rules too")
    add_list("--ignore", default=[], metavar="RULES", help="do not run these rules")
    add_list(
        "--exclude", "--extend-exclude", default=[], metavar="PATTERNS", help="also skip these .gitignore patterns"
    )
    add("--strict", action="store_true", help="turn on the strict rules")
    add("--force-exclude", action="store_true", help="skip an excluded file even if it is named")
    add("--stdin-filename", metavar="PATH", help="read standard input as the content of this file")


def _add_repair(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("repair").add_argument
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--no-fix", action="store_false", dest="fix", default=False, help="cancel an earlier --fix")
    add("--fix-only", action="store_true", help="apply the safe fixes, and neither show nor fail on what is left")
    add("--unsafe-fixes", action="store_true", help="with --fix, --fix-only or --diff, the unsafe fixes too")
    add("--diff", action="store_true", help="print the fixes as a diff and write nothing")


def _add_adopt(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("adopt").add_argument
    add("--baseline", metavar="FILE", help="leave out the findings recorded in this file")
    add("--no-baseline", action="store_true", help="use no baseline, even if one is configured")
    add("--write-baseline", metavar="FILE", help="record today's findings in this file")
    add("--add-noqa", action="store_true", help="put a noqa comment on each finding")
    add("--ignore-noqa", action="store_true", help="take no notice of suppression comments")
    add("--exit-zero", action="store_true", help="exit 0 even with findings")
    add("--fail-on", choices=["error", "warning"], default="warning", help="the least severity that fails the run")


def _add_show(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("show").add_argument
    add("--output-format", choices=_FORMATS, default="full", help="default: full")
    add("-o", "--output-file", metavar="FILE", help="write the report to this file")
    add("--statistics", action="store_true", help="count the findings of each rule")
    add("--inventory", action="store_true", help="show each training run, and where its state is saved and restored")
    add("--show-files", action="store_true", help="list the files that would be checked")
    add("--show-settings", action="store_true", help="show the settings that hold for the first file")
    add("--explain", metavar="RULE", help="describe one rule")
    add("--list-rules", action="store_true", help="list all rules")
    add("--version", action="version", version=f"resumelint {__version__}")


def _add_run(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("run").add_argument
    add("-j", "--jobs", type=_positive, metavar="N", help="the most processes to use (default: one for each core)")
    add("-n", "--no-cache", action="store_true", help="neither read nor write the cache")


def add_common(parser: argparse.ArgumentParser) -> None:
    """The options that `check` and `rule` share. They may also stand before the command."""
    group = parser.add_argument_group("common")
    add = group.add_mutually_exclusive_group().add_argument
    add("-q", "--quiet", action="store_true", help="print findings and errors, and nothing else")
    add("-v", "--verbose", action="store_true", help="also tell which files and configurations were used")
    add = group.add_argument
    add("--color", choices=["auto", "always", "never"], default="auto", help="default: auto")
    add("--config", metavar="FILE", help="use this configuration for every file")
    add("--isolated", action="store_true", help="use no configuration file")


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _conflict(args: argparse.Namespace) -> str | None:
    def given(*flags: str) -> list[str]:
        return [flag for flag in flags if getattr(args, flag[2:].replace("-", "_")) not in (None, False)]

    views = ("--inventory", "--explain", "--list-rules", "--show-files", "--show-settings")
    modes = ("--add-noqa", "--write-baseline", *views)
    for rivals in [
        ("--fix", *modes),
        ("--fix-only", "--statistics", *modes),
        ("--diff", "--statistics", *modes),
        ("--write-baseline", "--output-file"),
        ("--config", "--isolated"),
        ("--baseline", "--no-baseline"),
        ("--add-noqa", "--ignore-noqa"),
    ]:
        if len(both := given(*rivals)) > 1:
            return f"{both[0]} cannot be used with {both[1]}"
    if args.stdin and set(args.paths) - {STDIN}:
        return "standard input cannot be checked together with other paths"
    if args.stdin and (writers := given("--add-noqa", "--write-baseline")):
        return f"{writers[0]} cannot be used with standard input"
    tables = given("--statistics", "--inventory", "--explain", "--list-rules")
    if tables and args.output_format not in (*TEXT_FORMATS, "json"):
        return f"{tables[0]} prints text or json, not {args.output_format}"
    return None
