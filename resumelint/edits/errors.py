"""The one way in which an edit declines."""


class NoFixError(Exception):
    """An edit cannot be made with certainty. The finding gives this reason, and `instead`: the code to write."""

    def __init__(self, *reason: object, instead: str = "") -> None:
        super().__init__(*reason)
        self.instead = instead
