"""The one way in which an edit declines."""


class NoFixError(Exception):
    """An edit cannot be made with certainty. The finding then carries advice and no fix."""
