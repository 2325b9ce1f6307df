"""The line of a model file on which a key stands. It is looked for only once something is wrong."""

from __future__ import annotations

from pathlib import Path

import yaml


def line_of(path: Path, key: str, word: object = None) -> int | None:
    """That of the dotted `key`, or of as much of it as the file has; or of `word`, if that stands right under it."""
    try:
        node = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        return error.problem_mark.line + 1 if error.problem_mark else None
    except (OSError, yaml.YAMLError, RecursionError):
        return None
    found = None
    while key and isinstance(node, yaml.MappingNode):
        # Names hold dots themselves, so the longest one that fits is meant. Of two alike, YAML keeps the last.
        fitting = [pair for pair in reversed(node.value) if f"{key}.".startswith(f"{pair[0].value}.")]
        if not fitting:
            break
        found, node = max(fitting, key=lambda pair: len(str(pair[0].value)))
        key = key[len(str(found.value)) + 1 :]
    if word is not None and not key and isinstance(node, yaml.CollectionNode):
        children = (each[0] if isinstance(each, tuple) else each for each in node.value)
        found = next((each for each in children if _says(each, word)), found)
    return found.start_mark.line + 1 if found else None


def _says(node: yaml.Node, word: object) -> bool:
    """A bare `on` or `1` is no text to YAML."""
    if isinstance(word, str) or not isinstance(node, yaml.ScalarNode):
        return bool(node.value == word)
    return not node.tag.endswith(":str")
