"""Write the JSON schemas in schemas/ from the tables that the readers of settings and of model files use."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from resumelint.config import catalogue
from resumelint.config.file import KEYS
from resumelint.config.selection import ALL
from resumelint.libraries import loops, models

Schema = dict[str, object]

FOLDER = Path(__file__).resolve().parents[1] / "schemas"
DRAFT = "http://json-schema.org/draft-07/schema#"
"""The draft that editors' TOML and YAML servers all know."""
TEXT: Schema = {"type": "string"}


def one_of(words: Iterable[str]) -> Schema:
    return {"enum": sorted(words)}


def ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def record(keys: Iterable[str], fields: Mapping[str, Schema], kind: object = "object") -> Schema:
    """`keys` are the reader's, so a new one is a KeyError here until it has a field."""
    return {"type": kind, "properties": {key: fields[key] for key in keys}, "additionalProperties": False}


def about(description: str, schema: Schema) -> Schema:
    return {"description": description, **schema}


def settings() -> Schema:
    rules, texts = list_of(ref("rule")), list_of(TEXT)
    fields = {
        "select": about("Run only these rules.", rules),
        "extend-select": about("Run these rules too.", rules),
        "ignore": about("Do not run these rules.", rules),
        "strict": about("Turn on the strict rules.", {"type": "boolean"}),
        "per-file-ignores": about(
            "Pattern to the rules left out there.", {"type": "object", "additionalProperties": rules}
        ),
        "exclude": about("Do not check these paths, written as in .gitignore.", texts),
        "baseline": about("The file of accepted findings.", TEXT),
        "source-roots": about("More folders to look for imported modules in.", texts),
        "versions": about("Library to the release to assume.", {"type": "object", "additionalProperties": TEXT}),
        "model-files": about("YAML files that describe your own libraries.", texts),
        "plugins": about("Python modules with more rules.", texts),
    }
    built_in = [word for key in catalogue.index().values() for word in (key.code, key.name)]
    rule = about("A code, a prefix, a name or ALL. Plugins add their own.", {"anyOf": [one_of([ALL, *built_in]), TEXT]})
    return {"$schema": DRAFT, "title": "resumelint settings", **record(KEYS, fields), "definitions": {"rule": rule}}


# In a model file, an empty value stands for an empty mapping or list, and one word for a list of it.
MAPPING = ["object", "null"]


def mapping(value: Schema) -> Schema:
    return {"type": MAPPING, "additionalProperties": value}


def words(word: Schema = TEXT) -> Schema:
    return {"anyOf": [word, list_of(word), {"type": "null"}]}


def for_effects(effects: Iterable[str], then: Schema) -> Schema:
    return {"if": {"properties": {"effect": one_of(effects)}, "required": ["effect"]}, "then": then}


def call() -> Schema:
    fields = {
        "effect": ref("effect"),
        "params": about("Its positional parameters, in order, without self.", words()),
        "use": about("Slot to parameter.", mapping(TEXT)),
        "traits": words(ref("trait")),
        "of": about("What the effect applies to.", words()),
        "only_in": about("Trait to the behaviour under `affected` whose releases have it.", mapping(TEXT)),
        "loop": about("For a call that trains, its entry under `loops`.", TEXT),
    }
    needs = [for_effects(models.NEED_OF, {"required": ["of"]})]
    needs += [for_effects([name], {"properties": {"of": words(one_of(of))}}) for name, of in models.OF_WORDS.items()]
    whole = {**record(models.CALL_KEYS, fields), "required": ["effect"], "allOf": needs}
    return {"if": TEXT, "then": {"allOf": [ref("effect"), {"not": one_of(models.NEED_OF)}]}, "else": whole}


def model_class() -> Schema:
    cases: Schema = {"type": "object", "additionalProperties": words(ref("trait"))}
    fields = {
        "role": about("What an instance is to a training run.", one_of(models.ROLES)),
        "extends": about("A modelled class to inherit from.", TEXT),
        "traits": words(ref("trait")),
        "params": about("The constructor's positional parameters, in order.", words()),
        "use": about("Slot to parameter.", mapping(TEXT)),
        "methods": about("Method name to call.", mapping(ref("call"))),
        "attributes": about("Attribute name to what it holds.", mapping(one_of(models.ATTRIBUTE_KINDS))),
        "when": about("Parameter to value to the traits that then replace the class's own.", mapping(cases)),
    }
    return {**record(models.CLASS_KEYS, fields), "anyOf": [{"required": ["role"]}, {"required": ["extends"]}]}


def loop() -> Schema:
    hooks = record(loops.MOMENTS, dict.fromkeys(loops.MOMENTS, words()), MAPPING)
    fields = {
        "hooks": about("Moment to the methods that are called then.", hooks),
        "callbacks_get": about(
            "What a callback's hooks get before their own arguments.", words(one_of(loops.ARGUMENTS))
        ),
        "saves": about("What its checkpoints hold besides the model.", words(one_of(loops.SAVED))),
        "names": record(loops.NAMES, dict.fromkeys(loops.NAMES, TEXT), MAPPING),
    }
    return record(loops.LOOP_KEYS, fields, MAPPING)


def model() -> Schema:
    interface = record(models.INTERFACE_KEYS, {"members": words(), "signatures": mapping(TEXT)}, MAPPING)
    fields: dict[str, Schema] = {
        "format": {"const": models.FORMAT},
        "library": about("The distribution's name.", TEXT),
        "distributions": about("Other names under which it is installed.", words()),
        "newest": about("The release to assume when none is known.", {"type": ["string", "number"]}),
        "affected": about("Behaviour to the releases that have it.", mapping(TEXT)),
        "harmless": about("Packages whose unmodelled calls never save or restore.", words()),
        "aliases": about("Dotted name to the one that the model uses.", mapping(TEXT)),
        "loops": about("Name to a trainer's loop.", mapping(loop())),
        "files": about(
            "Pattern of a file's name to what a load does about the optimizer.", mapping(one_of(models.FILE_KINDS))
        ),
        "classes": about("Dotted name to class.", mapping(model_class())),
        "functions": about("Dotted name to call.", mapping(ref("call"))),
        "methods": about("Method name to call, on any object.", mapping(ref("call"))),
        "interfaces": about("Class name to its public methods.", mapping(interface)),
    }
    definitions = {"call": call(), "effect": one_of(models.EFFECTS), "trait": one_of(models.load_models(()).traits)}
    top = record(models.TOP_KEYS, fields)
    return {
        "$schema": DRAFT,
        "title": "resumelint model file",
        **top,
        "required": ["format"],
        "definitions": definitions,
    }


def files() -> dict[str, str]:
    schemas = {"settings": settings(), "model": model()}
    return {f"{name}.schema.json": json.dumps(schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
