"""Time resumelint beside flake8, ruff and TorchFix, and hold each figure against its target."""

from __future__ import annotations

import argparse
import re
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.commands import BenchmarkError, Command, exit_with, run, table
from benchmarks.corpus import SLOW_TRAINERS, SPEED_RELEASES, add_corpus_option, check_out, count_lines, install
from benchmarks.editing import recheck_seconds
from benchmarks.long_trainer import PLANTED_RULE, long_trainer
from benchmarks.scratch import CACHE
from benchmarks.timing import Cost, hardware, measure, measure_once

TORCHFIX = "0.7.0"
REAL_TRAINER = "torchtune", "recipes/full_finetune_distributed.py"
UNRELATED_FILE = "torchtune", "torchtune/data/_prompt_templates.py"
MEGABYTES = 500
SCRIPTS = Path(sysconfig.get_path("scripts"))
LINT = (SCRIPTS / "resumelint", "--output-format", "concise")


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    other: str
    result: str
    target: str
    met: bool


class Bench:
    """A copy of the corpus, the other tools, and the measurements that several rows share."""

    def __init__(self, corpus: Path, scratch: Path, runs: int) -> None:
        self.corpus = corpus
        self.scratch = scratch
        self.runs = runs
        self.folder = scratch / "corpus"
        for name in SPEED_RELEASES:
            shutil.copytree(install(name, corpus).folder, self.folder / name)

    def time(self, command: Command, cwd: Path | None = None) -> Cost:
        return measure(command, cwd or self.folder, self.runs)

    def tool(self, name: str, *requirements: str) -> Path:
        """A program in an environment of its own, which is made once and kept beside the corpus."""
        environment = self.corpus.resolve() / "tools" / f"{name}-{sys.implementation.cache_tag}"
        marker, wanted = environment / "requirements.txt", "\n".join(requirements)
        if not marker.exists() or marker.read_text() != wanted:
            print(f"installing {name}", file=sys.stderr)
            run([sys.executable, "-m", "venv", "--clear", environment])
            run([environment / "bin" / "python", "-m", "pip", "install", *requirements])
            marker.write_text(wanted)
        return environment / "bin" / name

    @cached_property
    def plain_flake8(self) -> Path:
        """flake8 runs every installed plugin, so "flake8 alone" needs an environment without resumelint."""
        parts = "flake8", "pyflakes", "pycodestyle", "mccabe"
        return self.tool("flake8", *(f"{part}=={version(part)}" for part in parts))

    @cached_property
    def flake8(self) -> Cost:
        return self.time([self.plain_flake8, "--isolated", "."])

    @cached_property
    def uncached(self) -> Cost:
        return self.time([*LINT, "--no-cache", "."])


def cpu(cost: Cost) -> str:
    return f"{cost.cpu:.2f} s CPU, {cost.megabytes:.0f} MB"


def wall(cost: Cost) -> str:
    return f"{cost.wall:.2f} s, {cost.megabytes:.0f} MB"


def imports_libcst(import_times: str) -> bool:
    """Reads what `python -X importtime` prints."""
    return re.search(r"\| +libcst(\.|$)", import_times, re.MULTILINE) is not None


def share_of_flake8(work: str, ours: Cost, flake8: Cost, parts: int) -> Row:
    result, target = f"1/{flake8.cpu / ours.cpu:.1f}", f"at most 1/{parts}; under {MEGABYTES} MB"
    met = ours.cpu * parts <= flake8.cpu and ours.megabytes < MEGABYTES
    return Row(work, cpu(ours), f"flake8 on the corpus: {cpu(flake8)}", result, target, met)


def cold(bench: Bench) -> Row:
    return share_of_flake8("whole corpus, no cache", bench.uncached, bench.flake8, 4)


def slowest(bench: Bench) -> Row:
    costs = {}
    for entry in SLOW_TRAINERS:
        folder = check_out(entry["repository"], entry["commit"], bench.corpus)
        name = f"{entry['repository']}, {entry['file']}"
        costs[name] = bench.time([*LINT, "--no-cache", entry["file"]], folder)
        print(f"{name}: {cpu(costs[name])}", file=sys.stderr)
    name = max(costs, key=lambda name: costs[name].cpu)
    return share_of_flake8(f"the slowest real trainer known ({name}), no cache", costs[name], bench.flake8, 8)


def warm(bench: Bench) -> Row:
    measure_once([*LINT, "."], bench.folder)
    # ruff's source excerpts would add to its time, so it prints as little as resumelint does.
    ruff: Command = [SCRIPTS / "ruff", "check", "--no-cache", "--output-format", "concise", "."]
    ours, other = bench.time([*LINT, "."]), bench.time(ruff)
    imported = imports_libcst(run([sys.executable, "-X", "importtime", *LINT, "."], bench.folder, (0, 1)).stderr)
    result = f"{ours.cpu / other.cpu:.2f} times; libcst {'imported' if imported else 'not imported'}"
    target, met = "at most 1; libcst not imported", ours.cpu <= other.cpu and not imported
    return Row("whole corpus, nothing changed", cpu(ours), f"ruff, no cache: {cpu(other)}", result, target, met)


def one_file(bench: Bench, work: str, place: tuple[str, str], name: str, command: Command, most: float) -> Row:
    project, file = bench.folder / place[0], place[1]
    ours, other = bench.time([*LINT, "--no-cache", file], project), bench.time([*command, file], project)
    result = f"{ours.wall / other.wall:.2f} times"
    return Row(work, wall(ours), f"{name}: {wall(other)}", result, f"at most {most}", ours.wall <= most * other.wall)


def trainer(bench: Bench) -> Row:
    torchfix = bench.tool("torchfix", f"torchfix=={TORCHFIX}")
    return one_file(bench, "one real trainer with its imports, no cache", REAL_TRAINER, "TorchFix", [torchfix], 0.5)


def unrelated(bench: Bench) -> Row:
    flake8: Command = [bench.plain_flake8, "--isolated"]
    return one_file(bench, "one file that has nothing to do with training", UNRELATED_FILE, "flake8", flake8, 1)


def plugin(bench: Bench) -> Row:
    if "resumelint" not in run([SCRIPTS / "flake8", "--version"]).stdout:
        raise BenchmarkError("flake8 does not load the resumelint plugin")
    costs = []
    for _ in range(bench.runs):
        for cache in list(bench.folder.rglob(CACHE)):
            shutil.rmtree(cache)
        costs.append(measure_once([SCRIPTS / "flake8", "--isolated", "."], bench.folder))
    ours, other = min(costs, key=lambda cost: cost.cpu), bench.flake8
    result, met = f"{ours.cpu / other.cpu:.2f} times", ours.cpu <= 1.3 * other.cpu
    return Row("flake8 with the plugin, whole corpus", cpu(ours), f"alone: {cpu(other)}", result, "at most 1.3", met)


def cores(bench: Bench) -> Row:
    one, two = (bench.time([*LINT, "--no-cache", "--jobs", jobs, "."]) for jobs in ("1", "2"))
    same = one.output == two.output
    result = f"{one.wall / two.wall:.2f} times as fast; {'same' if same else 'different'} output"
    target, met = "at least 1.5; same output", one.wall >= 1.5 * two.wall and same
    return Row("two cores against one, no cache", wall(two), f"one core: {wall(one)}", result, target, met)


def growth(work: str, small: Cost, large: Cost, complete: bool) -> Row:
    result = f"{large.cpu / small.cpu:.1f} times" + ("" if complete else "; findings are missing")
    met = large.cpu <= 12 * small.cpu and large.megabytes < MEGABYTES and complete
    return Row(work, cpu(large), f"a tenth of it: {cpu(small)}", result, f"at most 12; under {MEGABYTES} MB", met)


def large_corpus(bench: Bench) -> Row:
    for copy in range(10):
        shutil.copytree(bench.folder, bench.scratch / "large" / f"copy{copy}", ignore=shutil.ignore_patterns(CACHE))
    small, large = bench.uncached, bench.time([*LINT, "--no-cache", "."], bench.scratch / "large")
    in_small, in_large = (len(re.findall(rb":\d+:\d+: RSM", cost.output)) for cost in (small, large))
    return growth("ten times the corpus", small, large, in_large == 10 * in_small)


def large_trainer(bench: Bench) -> Row:
    costs = []
    for lines in (1_000, 10_000):
        folder = bench.scratch / f"trainer{lines}"
        folder.mkdir()
        (folder / "train.py").write_text(long_trainer(lines))
        costs.append(bench.time([*LINT, "--no-cache", "train.py"], folder))
    complete = all(PLANTED_RULE.encode() in cost.output for cost in costs)
    return growth("a trainer ten times as long (10,000 lines)", costs[0], costs[1], complete)


def edit(bench: Bench) -> Row:
    file, text = bench.scratch / "edit" / "train.py", long_trainer(1_000)
    file.parent.mkdir()
    file.write_text(text)
    command = bench.time([*LINT, "--no-cache", file.name], file.parent).wall
    # Each adds lines to the first function, which also moves all the others.
    texts = [text.replace("    return loss\n", "    loss *= 2\n" * n + "    return loss\n", 1) for n in range(1, 8)]
    server: Command = [SCRIPTS / "resumelint", "server"]
    ours = min(median(recheck_seconds(server, file, texts, PLANTED_RULE)) for _ in range(bench.runs))
    work, other = "the server, after an edit to a 1,000-line trainer", f"the command, no cache: {command:.2f} s"
    return Row(work, f"{ours:.2f} s", other, f"{ours / command:.2f} times", "at most 0.5", ours <= command / 2)


ROWS: dict[str, Callable[[Bench], Row]] = {
    row.__name__.replace("_", "-"): row
    for row in (cold, warm, trainer, slowest, unrelated, plugin, cores, large_corpus, large_trainer, edit)
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_option(parser)
    parser.add_argument("--row", action="append", choices=list(ROWS), help="only this row; may be repeated")
    parser.add_argument("--runs", type=int, default=3, help="take the best of this many runs (default: %(default)s)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    with tempfile.TemporaryDirectory(prefix="resumelint-benchmark-") as scratch:
        bench = Bench(options.corpus, Path(scratch), options.runs)
        lines = count_lines(bench.folder)
        rows = []
        for name in dict.fromkeys(options.row or ROWS):
            print(f"measuring {name}", file=sys.stderr)
            try:
                rows.append(ROWS[name](bench))
            except BenchmarkError as error:
                # The other rows take minutes, and are still worth having.
                print(f"error: {error}", file=sys.stderr)
                rows.append(Row(name, "-", "-", "could not be measured", "-", met=False))
    cells = [(r.work, r.ours, r.other, r.result, r.target, "met" if r.met else "missed") for r in rows]
    print(table(["work", "resumelint", "beside", "result", "target", "verdict"], cells))
    tools = ", ".join(f"{name} {version(name)}" for name in ("resumelint", "libcst", "flake8", "ruff"))
    print(f"\nBest of {options.runs}, on {lines:,} lines. {hardware()}. {tools}, TorchFix {TORCHFIX}.")
    return all(row.met for row in rows)


if __name__ == "__main__":
    exit_with(main)
