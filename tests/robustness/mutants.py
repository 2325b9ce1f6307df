"""Seeded damage to a script. Most of it leaves valid Python, since that is what gets past the parser."""

import ast
import copy
import json

EXPRESSIONS = [
    *"None True 0 -1 1e999 ... '' b'x' [] () {} [*missing] {**missing} {None:None} 1//0 9**9**9 2j missing".split(),  # noqa: SIM905
    *["lambda: 0", "[each for each in missing]", "(found := missing)", "f'{missing!r:>{0}}'", "missing[::0]"],
    *["torch", "super()", "print", "type(missing)", "iter([])", "range()", "zip()", "enumerate()", "dict([1])"],
]
BLOCKS = [
    "if missing: pass",
    "while missing: pass",
    "for _ in (): pass",
    "for _ in (1, 2): pass",
    "with missing as (a, b): pass",
    "try: pass\nfinally: missing()",
    "def inner(): pass",
    "async def inner(): pass",
    "class Inner: pass",
]
STATEMENTS = ["return", "break", "continue", "raise", "yield", "del model", "global model", "model = model.module"]


def _slots(tree, kind):
    """Each (list or node, index or field) that holds a node of this kind."""
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                yield from ((value, index) for index, item in enumerate(value) if isinstance(item, kind))
            elif isinstance(value, kind):
                yield vars(parent), field


def _change_statement(tree, rng):
    slots = list(_slots(tree, ast.stmt))
    (block, index), (other, at) = rng.choice(slots), rng.choice(slots)
    way = rng.choice(["delete", "repeat", "wrap", "insert"])
    if way == "delete":
        block[index] = ast.Pass()
    elif way == "repeat":
        block.insert(index, copy.deepcopy(other[at]))
    elif way == "insert":
        block.insert(index, ast.parse(rng.choice(STATEMENTS)).body[0])
    else:
        wrapper = ast.parse(rng.choice(BLOCKS)).body[0]
        wrapper.body, block[index] = [block[index]], wrapper


def _change_expression(tree, rng):
    slots = list(_slots(tree, ast.expr))
    if slots:
        (holder, key), (other, at) = rng.choice(slots), rng.choice(slots)
        odd = ast.parse(rng.choice(EXPRESSIONS), mode="eval").body
        holder[key] = rng.choice([odd, copy.deepcopy(other[at])])


def _change_call(tree, rng):
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    if calls:
        call, unknown = rng.choice(calls), ast.Name("missing")
        call.args, call.keywords = rng.choice(
            [([], []), (call.args[::-1], call.keywords), ([ast.Starred(unknown)], [ast.keyword(None, unknown)])]
        )


def mutant(source, rng, changes=4):
    """Other Python that parses, though it may not run."""
    for _ in range(changes):
        tree = ast.parse(source)
        rng.choice([_change_statement, _change_expression, _change_call])(tree, rng)
        try:
            changed = ast.unparse(tree) + "\n"
            ast.parse(changed)
        except (SyntaxError, ValueError, AttributeError):  # the last is how Python 3.10 refuses a malformed f-string
            continue
        source = changed
    return source


def damaged(data, rng):
    """Bytes with a stretch cut out, or with something that does not belong put in."""
    at = rng.randrange(len(data))
    junk = rng.choice([b"", b"\0", b"\xff", b"\r", b"\t", b"\x0c", b'"', b"(", b"}", b"\\", b"null", "\u2028".encode()])
    return data[:at] + junk + data[at + rng.choice([0, 1, 40, len(data)]) :]


def notebook(source, rng):
    """The script in cells, with magics, shell lines and Markdown in between."""
    lines = source.splitlines(keepends=True)
    starts = [
        min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]) for node in ast.parse(source).body
    ]
    cuts = sorted({0, len(lines), *(start - 1 for start in starts if rng.random() < 0.4)})
    cells = []
    for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        magic = rng.choice([[], [], ["%matplotlib inline\n"], ["!nvidia-smi\n"], ["%%time\n"]])
        code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
        cells.append({**code, "source": magic + lines[start:end]})
        if rng.random() < 0.3:
            cells.append({"cell_type": "markdown", "metadata": {}, "source": ["# optimizer.step()"]})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)
