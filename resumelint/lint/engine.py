"""From one file to its findings: walk each entry point, make runs of the trace, and ask every rule about each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from resumelint.checks.hazard import Hazard
from resumelint.config import catalogue
from resumelint.config.catalogue import Message
from resumelint.config.settings import Settings
from resumelint.edits.errors import NoFixError
from resumelint.findings import Finding, Fix, Location, NoFix, Related
from resumelint.interpreter import entries
from resumelint.interpreter.discard import discard
from resumelint.interpreter.flow import skipped_restore
from resumelint.interpreter.freeze import freeze
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.interpreter.relevance import may_train
from resumelint.libraries.models import load_models
from resumelint.lint import inventory
from resumelint.lint.configured import with_config
from resumelint.lint.pairs import judge_pairs
from resumelint.lint.registry import builtin_rules, load_plugins
from resumelint.lint.related import related_places
from resumelint.lint.rule import Rule
from resumelint.project import starts
from resumelint.project.graph import Graph
from resumelint.project.imports import Importer
from resumelint.project.summaries import Summaries
from resumelint.project.versions import Versions
from resumelint.results import FileResult, RunResult, RunSummary
from resumelint.run.context import are_one_object
from resumelint.run.loops import find_runs
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace
from resumelint.trace.events import Kind
from resumelint.trace.logic import BudgetError

_Cause = tuple[str, str, Location, Location]
_RESTORES = (Kind.RESTORE, Kind.LOAD)


def analyse_file(path: Path, workspace: Workspace, settings: Settings) -> FileResult:
    """Follow the file's top level, then its trainers that nothing in it calls."""
    return _Analysis(path, workspace, settings).result()


class _Analysis:
    def __init__(self, path: Path, workspace: Workspace, settings: Settings) -> None:
        self.path, self.workspace, self.settings = path, workspace, settings
        models, importer = load_models(settings.model_files), Importer(workspace, path, settings)
        summaries = Summaries(workspace, models)
        self.project = Codebase(workspace, importer, models, summaries, Graph(summaries, lambda _: importer), {})
        self.versions = Versions(workspace, path, settings)
        self.errors: list[str] = []
        self._walked: list[tuple[Machine, list[Run]]] = []
        self._earlier: dict[_Cause, Location] = {}
        """Where earlier runs placed each cause. A loop that is reached in two ways is two runs, with one fault."""

    def result(self) -> FileResult:
        runs = tuple(result for root, vm, found in self.walks() for result in self._results(root, vm, found))
        pairs = self._pairs(runs)
        for vm, found in () if self.settings.plugins else self._walked:  # a plugin may keep a run
            discard(vm, *found, *(run.timeline for run in found))
        unreadable = tuple(error.finding() for error in self.project.unreadable.values())
        return FileResult(runs, unreadable, tuple(dict.fromkeys(self.errors)), pairs=pairs)

    def _pairs(self, runs: tuple[RunResult, ...]) -> tuple[RunResult, ...]:
        if self.path in self.project.unreadable or not starts.may_hold_pair(self.project.graph, self.path):
            return ()
        file = self.workspace.parse(self.path)
        rows = (row for run in runs if run.summary for row in run.summary.state)
        is_sure = not any(row.saved == "yes" and row.restored == "unknown" for row in rows)
        codes = self.settings.codes
        return tuple(judge_pairs(self.project, file, self._walked, is_sure, codes, self.versions, self._ask))

    def _ask(self, vm: Machine, run: Run) -> tuple[Finding, ...]:
        """What the rules find in the run of a pair."""
        self._walked.append((vm, [run]))
        chosen = (each for each in self._hazards(vm, run) if each[0].info.code in self.settings.codes)
        hazards = [(replace(rule, repair=None), hazard) for rule, hazard in chosen]
        return tuple(finding for finding, _ in self._findings(run, hazards))

    def walks(self) -> Iterator[tuple[str | None, Machine, list[Run]]]:
        try:
            file = self.workspace.parse(self.path)
        except UnreadableError as error:
            self.project.unreadable[self.path] = error
            return
        graph, vm, runs = self.project.graph, None, list[Run]()
        if starts.can_find(graph, starts.top_level(graph, self.path)):
            vm, runs = self._walk(entries.top_level(self.project, file))
            yield None, vm, runs
        reached = set(vm.record.reached if vm else ())
        for root, start in entries.uncalled(self.project, file, vm, reached, any(run.resumes for run in runs)):
            if vm and vm.budget.too_deep:
                return  # what it did not come to would be judged without the code that leads there
            vm, runs = self._walk(start)
            reached |= vm.record.reached
            yield root, vm, runs

    def _walk(self, start: entries.Start) -> tuple[Machine, list[Run]]:
        vm = start(False)
        runs = self._runs(vm)
        if runs and not any(run.resumes for run in runs) and skipped_restore(vm, any(run.trains for run in runs)):
            # `RESUME = False` at the top of a script is there to be changed.
            again = start(True)
            found = self._runs(again)
            if any(run.resumes for run in found):
                return again, found
        return vm, runs

    def _runs(self, vm: Machine) -> list[Run]:
        vm.logic.end_walk()
        try:
            runs = [] if vm.budget.exhausted else find_runs(freeze(vm), self.versions)
        except BudgetError as error:
            vm.budget.give_up(str(error), vm.place)
            runs = []
        self._walked.append((vm, runs))
        return runs

    def _results(self, root: str | None, vm: Machine, runs: list[Run]) -> Iterator[RunResult]:
        reached = tuple(sorted(key for key in vm.record.reached if not key.startswith(f"{self.path}::")))
        codes = self.settings.codes
        restores = tuple(dict.fromkeys(event.place.head for event in vm.record.events if event.kind in _RESTORES))
        checked = {run: self._hazards(vm, run) for run in runs}
        chosen = {run: [each for each in checked[run] if each[0].info.code in codes] for run in runs}
        for run, hazards in chosen.items():
            # Of a loop's formats of checkpoint, the inventory shows the one that fares worst.
            worst = max((each for each in runs if each.loop is run.loop), key=lambda each: len(chosen[each]))
            shown = [each for each in checked[run] if not any(_takes_over(*other, *each) for other in hazards)]
            summary = _summary(vm, run, shown, codes) if run.trains and run is worst else None
            made = self._findings(run, hazards)
            findings = tuple(with_config(each, run, hazard, vm.record.configured) for each, hazard in made)
            findings = tuple(
                each for each in findings if self._earlier.get(_cause(run, each), each.location) == each.location
            )
            self._earlier = {_cause(run, each): each.location for each in findings} | self._earlier
            if summary and catalogue.NOT_FOLLOWED in codes:
                findings += tuple(_not_followed(summary))
            if summary or findings:
                yield RunResult(root, reached, summary, findings, restores if summary and run.resumes else ())
        if vm.budget.spent and (not vm.budget.exhausted or may_train(vm)):
            place = vm.loops[0].place if vm.loops else vm.place
            summary = inventory.unfinished(place, vm.budget.gaps) if vm.budget.exhausted else None
            yield RunResult(root, reached, summary, tuple(_out_of_budget(root, vm)), restores)

    def _blame(self, rule: Rule, error: BaseException) -> None:
        plugin = next((name for name, each in load_plugins(self.settings.plugins) if each is rule), None)
        who = f"plugin {plugin} raised in {rule.info.code}" if plugin else f"internal error in {rule.info.code}"
        self.errors.append(f"{self.path}: {who}: {type(error).__name__}: {error}")

    def _hazards(self, vm: Machine, run: Run) -> list[tuple[Rule, Hazard]]:
        """Built-in rules all run, chosen or not, so that ignoring one does not bring out its less specific twin."""
        plugins = [rule for _, rule in load_plugins(self.settings.plugins) if rule.info.code in self.settings.codes]
        found: list[tuple[Rule, Hazard]] = []
        for rule in (*builtin_rules(), *plugins):
            try:
                applies = (run.resumes or not rule.needs_resume) and (run.has_loop or not rule.needs_loop)
                hazards = list(rule.check(run)) if applies else []
                if not all(isinstance(hazard, Hazard) for hazard in hazards):
                    raise TypeError("a check must yield Hazard objects")
                found += [(rule, hazard) for hazard in hazards]
            except BudgetError:
                vm.budget.leave_out(f"too many conditions for {rule.info.code}", run.loop.place)
            except (Exception, SystemExit) as error:
                self._blame(rule, error)
        subjects = {(rule.info.code, each) for rule, hazard in found for each in _subjects(hazard)}
        return [
            (rule, hazard)
            for rule, hazard in found
            if not any((code, id(hazard.subject)) in subjects for code in rule.yields_to)
        ]

    def _findings(self, run: Run, hazards: list[tuple[Rule, Hazard]]) -> Iterator[tuple[Finding, Hazard]]:
        for index, (rule, hazard) in enumerate(hazards):
            if any(other is rule and _is_twin(run, hazard, its) for other, its in hazards[:index]):
                continue
            if not any(_takes_over(*other, rule, hazard) for other in hazards):
                older = (other for other in hazards if _takes_over(rule, hazard, *other))
                replaced = (self._finding(run, replace(old, repair=None), its) for old, its in older)
                if finding := self._finding(run, rule, hazard):
                    yield replace(finding, replaces=tuple(filter(None, replaced))), hazard

    def _finding(self, run: Run, rule: Rule, hazard: Hazard) -> Finding | None:
        info = rule.info
        try:
            message = info.messages[hazard.variant] if info.messages else Message(info.summary)
            text, advice = message.text.format_map(hazard.fields), message.help.format_map(hazard.fields)
            location = hazard.place.head
            related = related_places(run, hazard, location)
        except (Exception, SystemExit) as error:
            self._blame(rule, error)
            return None
        text += f" (when {hazard.setting})" if hazard.setting else ""
        severity = hazard.severity or info.severity
        finding = Finding(info.code, info.name, severity, text, advice, location, related)
        try:
            return replace(finding, fix=self._fix(run, rule, hazard))
        except NoFixError as error:
            from resumelint.repairs._by_hand import by_hand

            instead = error.instead or (by_hand(info.name, run, hazard) if info.code.startswith("RSM") else "")
            return replace(finding, no_fix=NoFix(str(error), instead))

    def _fix(self, run: Run, rule: Rule, hazard: Hazard) -> Fix | None:
        if rule.repair is None:
            return None
        from resumelint.edits.editor import Editor

        try:
            fix = rule.repair(run, hazard, Editor(self.workspace))
            if not isinstance(fix, Fix):
                raise TypeError("a repair must return editor.fix(...)")
            return fix
        except NoFixError:
            raise
        except BudgetError:
            raise NoFixError("the analysis ran out of budget while planning it") from None
        except (Exception, SystemExit) as error:
            self._blame(rule, error)
            return None


def _subjects(hazard: Hazard) -> set[int]:
    """The identities of all that it speaks for."""
    return {id(each) for each in (hazard.subject, *hazard.covers) if each is not None}


def _takes_over(rule: Rule, hazard: Hazard, older: Rule, its: Hazard) -> bool:
    return older.info.code in rule.takes_over and id(its.subject) in _subjects(hazard)


def _is_twin(run: Run, hazard: Hazard, other: Hazard) -> bool:
    one, two = hazard.subject, other.subject
    is_alike = hazard.place.node is other.place.node and hazard.variant == other.variant
    return is_alike and isinstance(one, State) and isinstance(two, State) and are_one_object(run, one, two)


def _summary(vm: Machine, run: Run, hazards: inventory.Hazards, codes: frozenset[str]) -> RunSummary:
    try:
        return inventory.summarise(run, hazards, codes, vm.budget.gaps)
    except BudgetError:
        vm.budget.leave_out("too many conditions for the inventory", run.loop.place)
        return inventory.unfinished(run.loop.place, vm.budget.gaps)


def _not_followed(summary: RunSummary) -> Iterator[Finding]:
    """One finding for each place at which state goes out of sight."""
    names: dict[tuple[Location, str], list[str]] = {}
    for row in summary.state:
        if not row.followed:
            names.setdefault((row.note_at or row.built or summary.location, row.note), []).append(f"`{row.name}`")
    for (place, reason), lost in names.items():
        loop = (Related(summary.location, "the training loop is here"),) if place != summary.location else ()
        yield catalogue.finding(catalogue.NOT_FOLLOWED, "default", place, loop, names=", ".join(lost), reason=reason)


def _out_of_budget(root: str | None, vm: Machine) -> Iterator[Finding]:
    """It stands in the file where the walk began, as the place where a budget ends may serve many runs."""
    if vm.budget.spent:
        reason, place = vm.budget.spent
        start = next((each for each in reversed(place.callers()) if each.frame.function or not root), place).head
        related = (Related(place.head, "the budget ran out here"),) if place.head != start else ()
        yield catalogue.finding(catalogue.OUT_OF_BUDGET, "default", start, related, reason=reason)


def _cause(run: Run, finding: Finding) -> _Cause:
    first = finding.related[0].location if finding.related else finding.location
    return finding.code, finding.message, first, run.loop.place.head
