"""A loop that starts from the beginning, and passes over the turns that a counter says are done."""

from collections.abc import Iterator

from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Reach, is_term


def counts_passed_over(run: Run) -> Iterator[tuple[Counter, Place]]:
    """Each `done` of `if turn < done: continue`, or of its inverse round all training; and the test."""
    timeline, turn = run.timeline, run.loop.turn
    jumps = [jump for jump in run.events(Kind.JUMP) if jump.name == "continue" and jump.loops[-1] is run.loop]
    ending = {atom for jump in run.events(Kind.JUMP) if jump not in jumps for atom in timeline.tests(jump.guard)}
    trains = run.logic.any(update.guard for update in run.updates)
    is_turn = Reach(lambda value: value is turn, lambda value: not is_term(value, "+", "-"))
    for atom in timeline.tests(trains, run.loop.guard) if turn else ():
        is_stop = atom in ending and not any(atom in timeline.tests(jump.guard) for jump in jumps)
        if atom.term.op != "<" or is_stop:
            continue
        for counter in (each for each in run.counters if each.cell and each.role == "counter"):
            is_count = Reach(counter.symbols.__contains__, lambda value: not is_term(value, "+", "-", "int"))
            first, second = atom.term.args
            below = is_turn(first) and is_count(second) and not timeline.possible(trains, atom.holds)
            if below or (is_count(first) and is_turn(second) and timeline.follows(trains, atom.holds)):
                yield counter, atom.place


def catches_up(run: Run) -> bool:
    """Turns are cut short for as long as some count of this launch is below a restored one."""
    timeline = run.timeline
    jumps = (jump for jump in run.events(Kind.JUMP) if jump.name == "continue" and jump.loops[-1] is run.loop)
    tests = (atom.term for jump in jumps for atom in timeline.tests(jump.guard, run.loop.guard))
    return any(
        timeline.varies(count) and not timeline.varies(goal) and run.restores_into(goal)
        for test in tests
        if test.op == "<"
        for count, goal in (test.args, test.args[::-1])
    )
