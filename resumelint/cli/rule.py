"""`resumelint rule RULE`"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from resumelint.cli.arguments import add_common
from resumelint.config.finder import SettingsFinder
from resumelint.config.options import Options
from resumelint.lint.registry import plugin_rules
from resumelint.report import rules as pages
from resumelint.report.console import Console


def run(words: Sequence[str], out: Console, err: Console) -> int:
    parser = build_parser()
    args = parser.parse_args(words)
    if args.all == (args.rule is not None):
        parser.error("give either one rule or --all")
    if args.config is not None and args.isolated:
        parser.error("--config cannot be used with --isolated")
    err.use_colour(args.color)
    rules = SettingsFinder(Options(config=args.config, isolated=args.isolated), plugin_rules).known_rules()
    infos = [rules.info(code) for code in rules.keys] if args.all else [rules.exactly(args.rule, "rule")]
    if args.output_format == "json":
        documents = [pages.as_json(info) for info in infos]
        out.json(documents if args.all else documents[0])
    else:
        out.lines("\n".join(map(pages.page, infos)).splitlines())
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="resumelint rule", description="Describe a rule.", allow_abbrev=False)
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a code or a name")
    parser.add_argument("--all", action="store_true", help="describe every rule")
    parser.add_argument("--output-format", choices=["text", "json"], default="text", help="default: text")
    add_common(parser)
    return parser
