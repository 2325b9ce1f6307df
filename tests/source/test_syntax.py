import gc
import subprocess
import sys
import warnings

import libcst as cst
import pytest

from resumelint.source import syntax
from resumelint.source.outline import parse_quietly
from resumelint.source.stack import on_deep_stack
from resumelint.source.text import UnreadableError
from tests.source.trees import all_nodes, parse, spans_in_pieces, spans_in_whole, text_at

SAMPLE = '''\
"""Docstring."""
import os.path, json as j; os.chdir("é")
from a import *
try:
    from b import save
except ImportError:
    def save(x):
        return "é", x;
LIMIT: int = 3
BARE: int
first, (second, *rest) = table[key] = (walrus := 1), 2

@decorate(
    1)
class Trainer(Base):
    size = 1

    @property
    def name(self): return "é"

    async def fit(self, a=(1,
        2)):
        # comment
        @wraps
        def inner():
            yield """
text"""
        for x in y:
            local = [x,
  x]
        # trailing comment

with open(f) as handle:
    for row in handle:
        LIMIT += 1
if __name__ == "__main__":
    hidden = main()
else:
    shown = 1
def last():
    pass'''


@pytest.fixture(params=["ast", "libcst first"])
def either_parser(request, monkeypatch):
    """Both routes have to give the same interface, whatever syntax this Python knows."""

    def reject_once(text):
        monkeypatch.setattr(syntax, "parse_quietly", parse_quietly)
        raise SyntaxError("newer syntax")

    monkeypatch.setattr("resumelint.source.workspace._recent", {})
    if request.param != "ast":
        monkeypatch.setattr(syntax, "parse_quietly", reject_once)


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize(
    "data",
    [
        SAMPLE.encode(),
        b"\xef\xbb\xbf" + SAMPLE.replace("\n", "\r\n").encode(),
        SAMPLE.replace("\n", "\r").encode(),
        SAMPLE.replace("    ", "\t").encode(),
        b"# coding: latin-1\n" + SAMPLE.encode("latin-1"),
        b"a = 1; \\\nb = 2\ndef f(): \\\n  return 1\nc = 3  # \\\nd = 4\n@(\n  e)\ndef g():\n  pass\n",
    ],
    ids=["plain", "bom-crlf", "cr", "tabs", "latin-1", "continued"],
)
def test_positions_equal_those_of_the_whole_file(data):
    assert spans_in_pieces(parse(data)) == spans_in_whole(data)


@pytest.mark.usefixtures("either_parser")
def test_bindings_are_the_statements_that_bind_a_name_on_import():
    file = parse(SAMPLE)

    def rows(name):
        return [piece.location(piece.statements[0]).start.row for piece in file.bindings(name)]

    expected = {"os": [2], "j": [2], "*": [3], "save": [4], "LIMIT": [9, 33], "Trainer": [15], "shown": [36]}
    expected |= {"second": [11], "rest": [11], "walrus": [11], "handle": [33], "row": [33]}
    expected |= {name: [] for name in ["json", "BARE", "table", "key", "size", "fit", "local", "hidden", "x"]}
    assert {name: rows(name) for name in expected} == expected
    assert file.bindings("Trainer")[0] is file.top_level()[7]


@pytest.mark.usefixtures("either_parser")
def test_a_body_is_left_out_until_asked_for_and_parsed_once():
    file = parse(SAMPLE)
    (piece,) = file.bindings("Trainer")
    fit = piece.statements[0].body.body[2]
    assert "local = [x," in piece.code(piece.statements[0])
    assert piece.body(fit)[1][0] is piece.body(fit)[1][0]


def test_libcst_sees_only_what_is_asked_for(monkeypatch):
    seen = []
    real = cst.parse_module
    monkeypatch.setattr(cst, "parse_module", lambda text: seen.append((text, gc.isenabled())) or real(text))
    (piece,) = parse(SAMPLE, "lazy.py").bindings("Trainer")
    ((text, collecting),) = seen
    assert "def fit" in text and "local" not in text and "LIMIT" not in text
    assert not collecting and gc.isenabled()
    piece.body(piece.statements[0].body.body[2])
    assert len(seen) == 2 and "local" in seen[1][0]


def test_an_outline_needs_no_libcst():
    code = f"from resumelint.source.workspace import *; import sys; Workspace().parse(Path({__file__!r}))._binders"
    assert subprocess.run([sys.executable, "-c", f"{code}; sys.exit('libcst' in sys.modules)"]).returncode == 0


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize(
    "text",
    [
        "try: pass\nexcept E  : target(1)\n",
        'x = f"{y!r }" ;  target(1)\n',
        "\x0ctarget(1)\n",
        "def f():\n\x0c    a = 1\n\x0c    target(1)\n",
        "a = 1\n\x0c\n\x0cdef f():\n    target(1)\r",
        "target(1)  # \\\n",
    ],
)
def test_positions_hold_where_libcst_does_not_print_what_it_read(text):
    assert [text_at(*pair) for pair in all_nodes(parse(text)) if isinstance(pair[1], cst.Call)] == ["target(1)"]


@pytest.mark.parametrize(
    "odd", ["    (x): int = model\n", "    if model:\n        (x): int = 1\n", "    \\\n    x = model\n"]
)
def test_valid_python_that_libcst_rejects_spoils_only_its_statement(odd):
    nodes = all_nodes(parse(f"def f():\n    before(1)\n{odd}    after(2)\n"))
    assert {"before(1)", "after(2)"} <= {text_at(*pair) for pair in nodes}
    assert {"x", "model"} <= {node.value for _, node in nodes if isinstance(node, cst.Name)}


def test_a_huge_literal_becomes_an_unknown_value():
    (piece,) = parse("TABLE = [\n" + "'some text', model,\n" * 3000 + "]\n").bindings("TABLE")
    assert piece.code(piece.statements[0]) == "TABLE = __unread__(model)\n"
    assert piece.location(piece.statements[0]).end.row == 3002


@pytest.mark.parametrize(
    "line",
    [
        "type Pair[T] = tuple[T, T]; a = 1",
        'x = f"{a["é"]}" "b"',
        'x = (f"{\n\na}")',
        "x = t'{a}'",
        "def f[T = int](): pass",
        "class A[\n    T,\n\n](B): pass",
        "def f(*args: *Ts): a[*b] = c[1, *d]",
        "try: pass\nexcept* A, B: pass",
        "try: pass\nexcept A, B: pass",
        "x = [*a for a in b], {**a for a in b}",
        "lazy import a\nlazy from b import c",
    ],
)
def test_syntax_newer_than_this_python(line):
    text = f"{line}\nmodel = build()\ndef g[T]():\n    return t'é{{T}}'\n"
    file = parse(text)
    (piece,) = file.bindings("model")
    assert text_at(piece, piece.statements[0]) == "model = build()"
    assert file.tree().body[-2].lineno == line.count("\n") + 2
    assert spans_in_pieces(file) == spans_in_whole(text.encode())


def test_a_large_file_of_newer_syntax_is_parsed_after_a_trial():
    assert len(parse("x = t'{a}'\n" + "a = b.c(d)\n" * 250).bindings("a")) == 250


def test_parsing_prints_no_warning():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        all_nodes(parse("x = '\\d'; y = 1if x else 2\n"))
    assert caught == []


@pytest.mark.parametrize(
    ("text", "reason", "row"),
    [
        ("a = 1\nprint 'x'\n", "syntax error", 2),
        ("a = 1\n\nb = '\0'\n", "null byte", 3),
        ("if a:\npass\n", "indented block", 2),
        ("\nx = " + "[" * 3000 + "]" * 3000, "nested too deeply", 2),
        ("x = " + "1+" * 140_000 + "1", "nested too deeply", 1),
        ("\nx = " + "a and " * 20_000 + "a", "nested too deeply", 2),
        ("\nimport " + "a." * 5000 + "a", "nested too deeply", 2),
        ("@" + "a or " * 2000 + "a\ndef f(): pass", "nested too deeply", 1),
        ("\n\nx = f'''{(\n" + "a or\n" * 2000 + "a)}'''", "nested too deeply", None),
        ("x = [a " + "for a in b " * 2000 + "]", "nested too deeply", 1),
        ("x = t''\ny = " + "[" * 20_000 + "]" * 20_000, "nested too deeply", None),
        ("if a: pass\n" + "elif a: pass\n" * 1100, "nested too deeply", None),
        ("a\n" * 160_000, "300,000 tokens", 1),
        ("def f():\n" + f"    a = '{'x' * 1000}'\n" * 310, "one function or block", 2),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_parsed_says_where_and_why(text, reason, row):
    with pytest.raises(UnreadableError, match=reason) as caught:
        parse(text)
    assert row in (None, caught.value.row)


def test_code_just_within_the_limits_is_parsed_and_located():
    def locate():
        (piece,) = parse("x = " + "1 + " * 990 + "1").top_level()
        return piece.location(piece.statements[0]).end.column

    assert on_deep_stack(locate) == 4 * 991 + 2
