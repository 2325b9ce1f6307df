"""Install the pinned releases, and find the projects that a benchmark runs on."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.commands import BenchmarkError, exit_with, run, table


def checkout_name(repository: str, commit: str) -> str:
    return f"{repository.split('/')[1]}@{commit[:8]}"


_LISTED = yaml.safe_load(Path(__file__).with_name("projects.yaml").read_text(encoding="utf-8"))
SPEED_RELEASES: dict[str, str] = _LISTED["speed_releases"]
RELEASES: dict[str, str] = SPEED_RELEASES | _LISTED["other_releases"]
SLOW_TRAINERS: list[dict[str, str]] = _LISTED["slow_trainers"]
CHECKOUTS: dict[str, tuple[str, str]] = {
    checkout_name(entry["repository"], entry["commit"]): (entry["repository"], entry["commit"])
    for entry in _LISTED["checkouts"]
}


@dataclass(frozen=True)
class Project:
    name: str
    folder: Path


def add_corpus_option(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser.add_argument(
        "--corpus",
        type=Path,
        default=cache / "resumelint-benchmarks",
        metavar="FOLDER",
        help="where the pinned releases are installed (default: %(default)s)",
    )


def project_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the options that `chosen_projects` reads."""
    parser = argparse.ArgumentParser(description=description)
    add_corpus_option(parser)
    parser.add_argument("--checkouts", type=Path, metavar="FOLDER", help="a folder whose sub-folders are projects")
    parser.add_argument(
        "--project",
        action="append",
        default=[],
        metavar="NAME",
        help="only this project, with or without its @commit; may be repeated",
    )
    return parser


def chosen_projects(options: argparse.Namespace) -> list[Project]:
    """The projects that the options name, or all of them. Releases are installed when first needed."""
    checkouts = find_checkouts(options.checkouts) if options.checkouts else {}
    names = choose([*RELEASES, *checkouts], options.project)
    return [Project(name, checkouts[name]) if name in checkouts else install(name, options.corpus) for name in names]


def find_checkouts(folder: Path) -> dict[str, Path]:
    """Sub-folders by name, without those that repeat a pinned release."""
    if not folder.is_dir():
        raise BenchmarkError(f"{folder} is not a folder")
    return {
        child.name: child
        for child in sorted(folder.resolve().iterdir())
        if child.is_dir() and child.name not in RELEASES and not child.name.startswith(".")
    }


def choose(names: list[str], wanted: list[str]) -> list[str]:
    chosen: set[str] = set()
    for word in wanted:
        matches = [name for name in names if word in (name, name.partition("@")[0])]
        if not matches:
            raise BenchmarkError(f"no project is named {word}; there are: {', '.join(names)}")
        chosen.update(matches)
    return [name for name in names if name in chosen or not wanted]


def install(name: str, corpus: Path) -> Project:
    folder = corpus.resolve() / f"{name}-{RELEASES[name]}"
    if not folder.is_dir():
        print(f"installing {name} {RELEASES[name]}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Installed aside, so that an interrupted install is not taken for a whole one.
        with tempfile.TemporaryDirectory(dir=folder.parent) as aside:
            target = Path(aside, name)
            # Only wheels: building a source distribution would run its code.
            flags = ["--no-deps", "--no-compile", "--only-binary=:all:", "--ignore-requires-python"]
            run([sys.executable, "-m", "pip", "install", *flags, "--target", target, f"{name}=={RELEASES[name]}"])
            target.rename(folder)
    return Project(name, folder)


def count_lines(folder: Path) -> int:
    return sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py") if path.is_file())


def checkout_command(repository: str, commit: str) -> str:
    """A shell command that makes the checkout in the current folder."""
    name = checkout_name(repository, commit)
    return (
        f"git init -q {name} && git -C {name} fetch -q --depth 1 https://github.com/{repository} {commit}"
        f" && git -C {name} checkout -q FETCH_HEAD"
    )


def check_out(repository: str, commit: str, corpus: Path) -> Path:
    folder = corpus.resolve() / checkout_name(repository, commit)
    if not folder.is_dir():
        print(f"fetching {folder.name}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as aside:
            run(["sh", "-c", checkout_command(repository, commit)], Path(aside))
            Path(aside, folder.name).rename(folder)
    return folder


def main() -> bool:
    parser = project_parser(__doc__)
    parser.add_argument("--checkout-commands", action="store_true", help="print the commands that make the checkouts")
    options = parser.parse_args()
    if options.checkout_commands:
        print("\n".join(checkout_command(*pin) for pin in CHECKOUTS.values()))
    else:
        rows = [(project.name, f"{count_lines(project.folder):,}") for project in chosen_projects(options)]
        print(table(["project", "lines of Python"], rows))
    return True


if __name__ == "__main__":
    exit_with(main)
