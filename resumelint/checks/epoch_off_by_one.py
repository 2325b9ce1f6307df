"""RSM402: a finished epoch or step runs again, or an unfinished one is dropped."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.counters import Counter
from resumelint.run.lags import Lag, is_gone_by, lags
from resumelint.run.positions import finds_own_place
from resumelint.run.run import Run

YIELDS_TO = ("RSM110",)


def check(run: Run) -> Hazards:
    for counter in run.counters:
        lag = next((each for each in lags(run, counter) if abs(each.turns) == 1 and _is_felt(run, counter, each)), None)
        if lag and counter.restored_at:
            turn = "step" if any(update.loops[-1] is counter.loop for update in run.updates) else "epoch"
            related = [
                (lag.entry.place, "the number is saved here"),
                (counter.loop.place, "the loop starts from it here"),
            ]
            variant = "default" if lag.turns < 0 else "dropped"
            yield about(counter, counter.restored_at, variant, related, detail=lag, turn=turn)
            return


def _is_felt(run: Run, counter: Counter, lag: Lag) -> bool:
    if counter.loop is not run.loop:
        return is_gone_by(run, counter)
    for loader in (each for each in run.loaders if each.epoch_loop):
        if loader.is_mid_epoch(lag.save):
            # Without a position, the rest of the epoch is lost or repeated either way, which RSM102 reports.
            return loader.position_kept.yes
        if lag.turns < 0 and finds_own_place(loader):
            return False  # entering the finished epoch again may skip all of it
    return True
