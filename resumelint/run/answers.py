"""Yes, no or unknown, with the evidence."""

from dataclasses import dataclass

from resumelint.trace.events import Place


@dataclass(frozen=True)
class Answer:
    """A rule speaks on `no`, which is proved, and never on the mere lack of `yes`."""

    holds: bool | None
    at: Place | None = None
    """Where it is seen to hold, or where it goes out of sight."""
    why: str = ""
    """The reason, in words."""

    @property
    def yes(self) -> bool:
        return self.holds is True

    @property
    def no(self) -> bool:
        return self.holds is False

    @property
    def unknown(self) -> bool:
        return self.holds is None

    def __bool__(self) -> bool:
        raise TypeError("an answer may be unknown: ask for `yes` or `no`")


NO = Answer(False)


def not_followed(how: str, call: Place) -> Answer:
    return Answer(None, call, f"{how} `{call.callee}`, not followed")
