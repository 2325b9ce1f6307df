"""List what the installed resumelint offers to programs, one promise to a line."""

import dataclasses
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import resumelint
from resumelint import codemod, plugin

WHOLE = ("Rule", "RuleInfo", "Message", "Hazard", "Editor", "NoFixError")
PRIVATE = {"Editor.view"}


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "resumelint", *arguments], capture_output=True, text=True, check=False)
    return done.stdout


def parameters(name, function):
    """A parameter keeps its name and position. A call with the required ones alone keeps working."""
    given = list(inspect.signature(function).parameters.values())
    named = [each for each in given if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield name
    yield from (f"{name} requires {each.name}" for each in named if each.default is each.empty)
    for index, each in enumerate(named):
        yield f"{name} takes {each.name}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name} takes {each.name} at {index}"


def members(name, value):
    yield name
    if inspect.isfunction(value) or dataclasses.is_dataclass(value):
        yield from parameters(name, value)
    if dataclasses.is_dataclass(value):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
    for method, function in inspect.getmembers(value, inspect.isfunction):
        if not method.startswith("_") and f"{name}.{method}" not in PRIVATE:
            yield from parameters(f"{name}.{method}", function)


def fields(name, value):
    if isinstance(value, list):
        for item in value:
            yield from fields(name, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{name}.{key}"
            yield from fields(f"{name}.{key}", item)


def words(name, schema):
    """The keys that a schema allows, and the values that it lists for each."""
    if isinstance(schema, list):
        for each in schema:
            yield from words(name, each)
    elif isinstance(schema, dict):
        yield from (f"{name} may be {each}" for each in schema.get("enum", ()))
        for key, inner in (*schema.get("properties", {}).items(), *schema.get("definitions", {}).items()):
            yield from [f"{name}.{key}"] if key in schema.get("properties", ()) else ()
            yield from words(f"{name}.{key}", inner)
        yield from words(name, [each for key, each in schema.items() if key not in ("properties", "definitions")])


def flags(name, text):
    yield from (f"{name} {flag}" for flag in re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))
    for flag, choices in re.findall(r"(--[a-z-]+) \{([a-z,]+)\}", text):
        yield from (f"{name} {flag} may be {choice}" for choice in choices.split(","))


def surface():
    lines = [f"plugin.{name}" for name in plugin.__all__]
    for name in resumelint.__all__:
        lines += members(name, getattr(resumelint, name))
    for name in WHOLE:
        lines += members(name, getattr(plugin, name))
    lines += parameters("FixResume", codemod.FixResume)
    lines += flags("flag", command("--help"))
    for name in ("check", "rule", "verify", "server", "generate-shell-completion"):
        lines += flags(f"{name} flag", command(name, "--help"))
    for name in ("settings", "model"):
        lines += words(name, json.loads(Path(f"schemas/{name}.schema.json").read_text()))
    rules = json.loads(command("--list-rules", "--output-format", "json"))
    lines += [f"rule {rule['code']} {rule['name']}" for rule in rules]
    lines += fields("json rule", rules)
    example = ("--no-cache", "--output-format", "json", "examples/step_counter.py")
    lines += fields("json finding", json.loads(command(*example)))
    lines += fields("json inventory", json.loads(command("--inventory", *example)))
    lines += fields("json statistics", json.loads(command("--statistics", *example)))
    return sorted(set(lines))
