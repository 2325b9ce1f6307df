"""Rewritings of a one-file script that keep what it does. Each takes the text and a generator, and gives files."""

import ast
import symtable

_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def _bound_by(statement):
    return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}


def _scopes(table):
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def _plain_variables(source):
    """The names that are only ever variables: in no scope a parameter, an import, a definition or a class member."""
    assigned, other = set(), set()
    for scope in _scopes(symtable.symtable(source, "train.py", "exec")):
        for symbol in scope.get_symbols():
            member = isinstance(scope, symtable.Class) and symbol.is_assigned()
            if member or symbol.is_parameter() or symbol.is_imported() or symbol.is_namespace():
                other.add(symbol.get_name())
            elif symbol.is_assigned():
                assigned.add(symbol.get_name())
    return sorted(assigned - other)


def _rename(tree, new):
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [new.get(name, name) for name in node.names]
        elif isinstance(node, ast.ExceptHandler):
            node.name = new.get(node.name, node.name)


def _meaningless(names, rng, prefix):
    """A name in capitals stays in capitals, as that is how a script marks the settings that its user edits."""
    numbers = rng.sample(range(100, 1000), len(names))
    return {name: f"{prefix.upper() if name.isupper() else prefix}{n}" for name, n in zip(names, numbers, strict=True)}


def rename_variables(source, rng):
    tree = ast.parse(source)
    _rename(tree, _meaningless(_plain_variables(source), rng, "v"))
    return {"train.py": ast.unparse(tree)}


def alias_imports(source, rng):
    tree = ast.parse(source)
    imports = [node for node in ast.walk(tree) if isinstance(node, _IMPORTS) and "__future__" not in ast.unparse(node)]
    aliases = [alias for node in imports for alias in node.names if alias.name != "*"]
    # `import a.b` binds `a`, which an alias would not. A name that is also something else stays too.
    kept = {alias.name.partition(".")[0] for alias in aliases if "." in alias.name and not alias.asname}
    for scope in _scopes(symtable.symtable(source, "train.py", "exec")):
        kept |= {each.get_name() for each in scope.get_symbols() if each.is_assigned() or each.is_parameter()}
    new = _meaningless(sorted({name for node in imports for name in _bound_by(node)} - kept), rng, "m")
    for alias in aliases:
        alias.asname = new.get(alias.asname or alias.name, alias.asname)
    _rename(tree, new)
    return {"train.py": ast.unparse(tree)}


def _split(source):
    statements = ast.parse(source).body
    imports = [node for node in statements if isinstance(node, _IMPORTS)]
    return ast.unparse(ast.Module(imports, [])) + "\n", [node for node in statements if node not in imports]


def _function(signature, statements):
    """The statements as a function's body. What they declared `global` is now that function's."""
    function = ast.parse(f"def {signature}: pass").body[0]
    function.body = statements
    return ast.unparse(function).replace("    global ", "    nonlocal ") + "\n"


def into_function(source, rng):
    imports, rest = _split(source)
    call = rng.choice(["begin()\n", 'if __name__ == "__main__":\n    begin()\n'])
    return {"train.py": imports + _function("begin()", rest) + call}


def into_class(source, rng):
    """The top-level code becomes a method, and some of its variables become attributes."""
    imports, rest = _split(source)
    nested = (*_DEFINITIONS, ast.Lambda, ast.comprehension, ast.ExceptHandler, ast.NamedExpr, ast.AnnAssign)
    nodes = [node for statement in rest for node in ast.walk(statement)]
    inner = [each for node in nodes if isinstance(node, nested) for each in ast.walk(node)]
    captured = {each.id for each in inner if isinstance(each, ast.Name)}
    free = [name for name in _plain_variables(source) if name not in captured and not name.isupper()]
    attributes = {name: f"self.{name}" for name in free if rng.random() < 0.7}
    for statement in rest:
        _rename(statement, attributes)
    job = ast.parse("class Job: pass").body[0]
    job.body = ast.parse(_function("begin(self)", rest)).body
    return {"train.py": f"{imports}{ast.unparse(job)}\nJob().begin()\n"}


def _is_main_block(node):
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def into_module(source, rng):
    """All the code moves to a function in another module."""
    imports, rest = _split(source)
    rest = [inner for node in rest for inner in (node.body if _is_main_block(node) else [node])]
    caller = rng.choice(["import job\njob.begin()\n", "from job import begin\nbegin()\n"])
    return {"job.py": imports + _function("begin()", rest), "train.py": caller}


def definitions_into_module(source, rng):
    """The functions and classes that use none of the script's variables move to another module."""
    imports, rest = _split(source)
    top = symtable.symtable(source, "train.py", "exec")
    staying = {each.get_name() for each in top.get_symbols() if each.is_assigned()}
    moved = []
    for node in rest:
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        if isinstance(node, _DEFINITIONS) and not used & (staying - {node.name}):
            moved.append(node)
            staying.discard(node.name)
    if not moved:
        return into_module(source, rng)
    kept = ast.unparse(ast.Module([node for node in rest if node not in moved], []))
    return {
        "parts.py": imports + ast.unparse(ast.Module(moved, [])),
        "train.py": f"{imports}from parts import {', '.join(node.name for node in moved)}\n{kept}",
    }


_HARMLESS = (
    "print('.')",
    "print('resume: load_state_dict, optimizer.step(), yield')",
    "'Restores the scheduler from the checkpoint, with Dropout.'",
    "unused_loader = 1",
    "pass",
)
_COMMENTS = ("# optimizer.step(); torch.save(state)", "# global epoch; self.step = 0", "# resume Trainer( yield")


def reword(source, rng):
    """Meaningless local names, twenty harmless statements in every function, and a comment on every line."""
    tree = ast.parse(rename_variables(source, rng)["train.py"])
    for node in ast.walk(tree):
        # A body that only raises or passes marks an abstract method.
        if isinstance(node, ast.FunctionDef) and not isinstance(node.body[-1], ast.Raise | ast.Pass):
            for statement in rng.choices(_HARMLESS, k=20):
                node.body.insert(rng.randrange(len(node.body)), ast.parse(statement).body[0])
    return "".join(f"{line}  {rng.choice(_COMMENTS)}\n" for line in ast.unparse(tree).splitlines())


IN_PLACE = [rename_variables, alias_imports]
MOVES = [into_function, into_class, into_module, definitions_into_module]
