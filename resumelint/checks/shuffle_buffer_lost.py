"""RSM602: a restored stream has a shuffle buffer, whose rows are not in its state."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.library_options import shuffle_buffers
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    for loader in (each for each in run.loaders if each.resumes_mid_epoch):
        for stream in (each for _, each in loader.datasets if each.has("stream") and each.restored):
            for shuffle in shuffle_buffers(run, stream):
                if run.timeline.possible(shuffle.guard, loader.restored_guard):
                    related = [(loader.restores[0].place, "the position is restored here")]
                    yield about(stream, shuffle.place, related=related)
