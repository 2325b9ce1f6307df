"""Laying out small projects on disk."""

from dataclasses import replace

from resumelint.config.settings import Settings

SETTINGS = Settings(codes=frozenset({"RSM101", "RSM901"}))


def write(root, files):
    """`files` maps names to text or bytes, or lists the names of empty files."""
    for name, content in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def settings(**changes):
    return replace(SETTINGS, **changes)


def names(root, paths):
    return [path.relative_to(root).as_posix() for path in paths]
