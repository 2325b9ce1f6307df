"""Seeded damage to a script and a notebook: reading gives a usable file or an UnreadableError, never anything else."""

import json
import random

import libcst as cst
import pytest

from resumelint.libraries.models import load_models
from resumelint.project.effects import Effects
from resumelint.project.summarise import summarise
from resumelint.source.text import UnreadableError
from tests.source.test_syntax import SAMPLE
from tests.source.trees import all_nodes, parse, text_at

EFFECTS = Effects(load_models(()))
SNIPPETS = [
    "\n",
    "\\\n",
    "\x0c",
    "\t",
    " ",
    "\r",
    ";",
    "#",
    "(",
    ")",
    "'",
    "é",
    "\n    \\\n",
    "%",
    "!",
    "\ntype X = int\n",
]


def mutate(rng, text):
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([index for index, character in enumerate(text) if character in " \n"]) + rng.randint(0, 1)
        text = text[:at] + rng.choice(SNIPPETS) + text[at + rng.choice([0, 0, 1]) :]
    return text


def check(text, name):
    """Returns whether the text could be parsed."""
    data = json.dumps({"cells": [{"cell_type": "code", "source": text}]}) if name.endswith("ipynb") else text
    try:
        file = parse(data, name)
    except UnreadableError:
        return False
    summarise(file.tree(), EFFECTS)
    if "__unread__" not in "".join(piece.code(node) for piece, node in all_nodes(file)):
        for piece, node in all_nodes(file):
            if isinstance(node, cst.Name):
                assert text_at(piece, node) == node.value, repr(text)
    return True


@pytest.mark.parametrize("name", ["train.py", "train.ipynb"])
def test_every_name_in_a_damaged_file_that_parses_is_where_it_is_said_to_be(name):
    rng = random.Random(0)
    assert 10 < sum(check(mutate(rng, SAMPLE), name) for _ in range(60)) < 60
