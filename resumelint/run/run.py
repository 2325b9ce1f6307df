"""A `Run`: one training loop, with its state, its checkpoints and its data. Rules ask their questions of this."""

from functools import cached_property

from resumelint.run import persistence
from resumelint.run.answers import Answer
from resumelint.run.core import Core
from resumelint.run.counters import Counter, find_counters
from resumelint.run.loaders import Loader, find_loaders
from resumelint.run.states import State


class Run(Core):
    @cached_property
    def loaders(self) -> list[Loader]:
        """Those that training draws its batches from."""
        return find_loaders(self)

    @cached_property
    def counters(self) -> list[Counter]:
        return find_counters(self, self.loaders)

    def saved(self, state: State) -> Answer:
        """Whether the checkpoint holds it. No needs proof: all of the checkpoint is known, and it is not there."""
        return persistence.saved(self, state)

    def restored(self, state: State) -> Answer:
        """Whether a resume puts it back before training goes on."""
        return persistence.restored(self, state)
