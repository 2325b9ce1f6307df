"""The error that bad settings raise."""


class ConfigError(Exception):
    """A setting, an option or a file that they name is wrong. The message says which, and why."""
