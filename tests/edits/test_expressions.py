"""Entries, arguments, expressions, parameters and results."""

import libcst as cst
import pytest

from resumelint.edits.editor import NoFixError
from tests.edits.helpers import Script

MAPPINGS = (cst.Dict, cst.Call)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("c = {}\n", 'c = {"k": v}\n'),
        ("c = {'a': 1}\n", "c = {'a': 1, 'k': v}\n"),
        ("c = {**a}\n", 'c = {**a, "k": v}\n'),
        ("c = dict(a=1)\n", "c = dict(a=1, k=v)\n"),
        ('c = dict({"a": 1})\n', 'c = dict({"a": 1, "k": v})\n'),
        ('c = {\n  "a": 1,  # one\n}\n', 'c = {\n  "a": 1,  # one\n  "k": v,\n}\n'),
        ('c = {\n  "a": 1,\n  "b": 2  # two\n}\n', 'c = {\n  "a": 1,\n  "b": 2,  # two\n  "k": v\n}\n'),
        ('c = {"a": 1,\n     "b": 2}\n', 'c = {"a": 1,\n     "b": 2,\n     "k": v}\n'),
        ('c = {\r\n\t"a": 1,\r\n}', 'c = {\r\n\t"a": 1,\r\n\t"k": v,\r\n}'),
        (f'c = {{"a": {"x" * 75}}}\n', f'c = {{\n    "a": {"x" * 75},\n    "k": v,\n}}\n'),
        (f'c = {{"a": {"x" * 95}}}\n', f'c = {{"a": {"x" * 95}, "k": v}}\n'),
        (f'c = {{"a": {"x" * 62}}}  # fmt: skip\n', f'c = {{"a": {"x" * 62}, "k": v}}  # fmt: skip\n'),
    ],
)
def test_add_entry(tmp_path, before, after):
    script = Script(tmp_path, before.encode())
    script.editor.add_entry(script.at("", MAPPINGS), "k", "v")
    assert script.result() == after


@pytest.mark.parametrize(
    ("code", "key"), [("{'k': 1}", "k"), ("dict(k=1)", "k"), ("dict(**a)", "k"), ("dict()", "a-b")]
)
def test_an_entry_that_may_clash_is_refused(tmp_path, code, key):
    script = Script(tmp_path, code)
    with pytest.raises(NoFixError):
        script.editor.add_entry(script.at("", MAPPINGS), key, "v")


@pytest.mark.parametrize(
    ("before", "keyword", "after"),
    [
        ("f(a, k=1)", None, "f(a, v, k=1)"),
        ("f(k=1)", None, "f(v, k=1)"),
        ("f((a))", "n", "f((a), n=v)"),
        ("f(x for x in y)", "n", "f((x for x in y), n=v)"),
        ("f(a, *b, **c)", "n", "f(a, *b, n=v, **c)"),
        ("f(**c)", "n", "f(n=v, **c)"),
    ],
)
def test_add_argument(tmp_path, before, keyword, after):
    script = Script(tmp_path, before)
    script.editor.add_argument(script.call("f("), "v", keyword, surely_absent=True)
    assert script.result() == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f(k=1)", "f()"),
        ("f(a, k=1)", "f(a)"),
        ("f(k=1, b=2)", "f(b=2)"),
        ("f(\n    a,  # a\n    k=1,  # k\n    b=2,\n)", "f(\n    a,  # a\n    b=2,\n)"),
        (f"value = f(\n    a, k={'x' * 76}\n)", "value = f(a)"),
    ],
)
def test_remove_argument(tmp_path, before, after):
    script = Script(tmp_path, before)
    script.editor.remove_argument(script.call("f("), "k")
    assert script.result() == after


def test_edits_to_one_call_combine(tmp_path):
    script = Script(tmp_path, "Loader(data, 4, shuffle=True, generator=g, last=1)\n")
    call, editor = script.call("Loader"), script.editor
    editor.remove_argument(call, "shuffle")
    editor.remove_argument(call, "last")
    editor.set_argument(call, "generator", "Generator()")
    editor.set_argument(call, "batch_size", "8", position=1)
    editor.set_argument(call, "sampler", "Sampler(data)")
    editor.embed(editor.argument(call, position=0).value, "wrap($)")
    assert script.result() == "Loader(wrap(data), 8, generator=Generator(), sampler=Sampler(data))\n"


@pytest.mark.parametrize(
    ("code", "edit"),
    [
        ("f(*a)", lambda e, c: e.add_argument(c, "v")),
        ("f(**a)", lambda e, c: e.set_argument(c, "k", "v")),
        ("f(*a, b)", lambda e, c: e.set_argument(c, "k", "v", position=1)),
        ("f(a, b)", lambda e, c: e.remove_argument(c, position=0)),
        ("f(a)", lambda e, c: e.remove_argument(c, "k")),
        ("f(a)", lambda e, c: e.replace(c, "1 +")),
        ("f'{f(a)}'", lambda e, c: e.replace(c, "g()")),
        ("f(a)", lambda e, c: (e.replace(c, "g()"), e.add_argument(c, "b"))),
        ("f(a)", lambda e, c: (e.add_argument(c, "1", "k"), e.add_argument(c, "2", "k"))),
        ("f(a)", lambda e, c: e.replace(c, "f(a)")),
    ],
)
def test_unsure_edits_are_refused(tmp_path, code, edit):
    script = Script(tmp_path, code)
    with pytest.raises(NoFixError):
        edit(script.editor, script.call("f("))
        script.result()


@pytest.mark.parametrize(
    ("before", "code", "after"),
    [
        ("y = old", "a + 1", "y = a + 1"),
        ("y = old * 2", "a + 1", "y = (a + 1) * 2"),
        ("y = old - 2", "a + 1", "y = a + 1 - 2"),
        ("y = 2 - old", "a + 1", "y = 2 - (a + 1)"),
        ("y = old ** 2", "-a", "y = (-a) ** 2"),
        ("y = old.real", "1", "y = (1).real"),
        ("f(old)", "it := iter(a)", "f(it := iter(a))"),
        ("f(k=old)", "it := iter(a)", "f(k=(it := iter(a)))"),
        ("f(old)", "a, b", "f((a, b))"),
        ("y = not old", "a or b", "y = not (a or b)"),
        ("y = ['x', old]", 'c["k"] + "it\'s"', "y = ['x', c['k'] + \"it's\"]"),
    ],
)
def test_replace(tmp_path, before, code, after):
    script = Script(tmp_path, before)
    script.editor.replace(script.at("old", cst.Name), code)
    assert script.result() == after


def test_embed_keeps_the_meaning_on_both_sides(tmp_path):
    script = Script(tmp_path, "y = a or b\nz = c * 2\n")
    script.editor.embed(script.at("a or", cst.BooleanOperation), "$ + 1")
    script.editor.embed(script.at("c", cst.Name), "$ + 1")
    assert script.result() == "y = (a or b) + 1\nz = (c + 1) * 2\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "n=None"),
        ("a, /", "a, /, n=None"),
        ("a: int, b=(1)", "a: int, b=(1), n: T | None = None"),
        ("a, *rest", "a, *rest, n=None"),
        ("a, *, b, **more", "a, *, b, n=None, **more"),
        ("**more", "n=None, **more"),
    ],
)
def test_add_parameter_across_files(tmp_path, before, after):
    helper = Script(tmp_path, f"def save({before}):\n    pass\n", "helper.py")
    caller = Script(tmp_path, "save(1, **options)\n", editor=helper.editor)
    helper.editor.add_parameter(helper.at("def"), "n", {caller.call("save"): "loader"}, annotation="T | None")
    assert helper.result() == f"def save({after}):\n    pass\n"
    assert caller.result() == "save(1, n=loader, **options)\n"


@pytest.mark.parametrize(
    "code", ["def f(n): pass", "def f(): return n", "def f(a=1): pass", "@property\ndef f(a): pass"]
)
def test_a_parameter_that_would_break_the_function_is_refused(tmp_path, code):
    script = Script(tmp_path, code)
    with pytest.raises(NoFixError):
        script.editor.add_parameter(script.at("def"), "n", {}, default=None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "def f() -> tuple[A, B]:\n    if x:\n        return 0, 0\n    return (a, b)\np, q = f()\n",
            "def f() -> tuple[A, B, V]:\n    if x:\n        return 0, 0, v\n    return (a, b, v)\np, q, w = f()\n",
        ),
        ("def f() -> A:\n    return a\nself.p = f()\n", "def f() -> tuple[A, V]:\n    return a, v\nself.p, w = f()\n"),
        ("def f():\n    return (a,)\n(p,) = f()\n", "def f():\n    return (a, v)\n(p, w) = f()\n"),
    ],
)
def test_append_result(tmp_path, before, after):
    script = Script(tmp_path, before)
    script.editor.append_result(script.at("def"), "v", {script.call("f()"): "w"}, annotation="V")
    assert script.result() == after


@pytest.mark.parametrize(
    "code",
    [
        "def f():\n    if x:\n        return a, b\np, q = f()",
        "def f():\n    if x:\n        return\n    return a, b\np, q = f()",
        "def f():\n    return a, b\nboth = f()",
        "def f():\n    return a, b\np, *q = f()",
        "def f():\n    return a, b\ng(*f())",
        "def f() -> Pair:\n    return a, b\np, q = f()",
    ],
)
def test_a_result_of_unsure_shape_is_refused(tmp_path, code):
    script = Script(tmp_path, code)
    with pytest.raises(NoFixError):
        script.editor.append_result(script.at("def"), "v", {script.call("f()"): "w"})
