"""Library knowledge: what the classes and calls named in `rules/libraries/*.yaml` and users' model files mean."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from resumelint.config.catalogue import RULES_DIR, modelled_libraries
from resumelint.errors import ConfigError
from resumelint.libraries.loops import LoopModel, read_loop
from resumelint.libraries.places import line_of

FORMAT = 1
# scripts/schemas.py makes the JSON schema from these tables.
TOP_KEYS = (
    *("format", "library", "distributions", "newest", "affected"),
    *("harmless", "aliases", "loops", "files", "classes", "functions", "methods", "interfaces"),
)
CLASS_KEYS = ("role", "extends", "traits", "params", "use", "methods", "attributes", "when")
CALL_KEYS = ("effect", "params", "use", "traits", "of", "only_in", "loop")
INTERFACE_KEYS = ("members", "signatures")
ROLES = frozenset(
    "model optimizer scheduler scaler ema loader dataset sampler generator custom manager settings".split()  # noqa: SIM905
)
EFFECTS = frozenset(
    """same same_each value show note capture restore save serialise write load load_into save_weights load_weights
    rename copy listing gather seed draw rank set_epoch step backward use mutate initialise deepcopy no_grad prepare
    register add_hook save_registered load_registered delegate_save delegate_load fit fit_managed transform skip lazy
    cycle count chain launch wait handler join partial fields operator build fork_rng remove mode
    assign number save_objects load_objects event attach attach_usual run_engine give_progress take_progress
    config config_main config_members locate instantiate command_line
    make forward advance gradient call either map_tree create_tree step_tree partition combine unflatten
    save_tree load_tree newest_number capture_position in_place split merge
    compile load_compiled fit_compiled
    keep_arguments release save_fit step_prepared""".split()  # noqa: SIM905
)
ATTRIBUTE_KINDS = frozenset(
    {"self", "rank", "first_rank", "state", "epoch", "synchronised", "last_batch", "newest", "restored"}
)
FILE_KINDS = ("needs-built-optimizer", "no-optimizer")
NEED_OF = ("build", "note", "add_hook", "load_compiled", "command_line")
OF_WORDS = {"event": ("start", "epoch_start", "batch_start", "batch_end", "epoch_end", "end"), "assign": ("+", "-")}
"""For the effects whose `of` is a word of ours, those words."""


@dataclass(frozen=True)
class CallModel:
    effect: str
    params: tuple[str, ...] = ()
    use: Mapping[str, str] = field(default_factory=dict)
    """Which parameter fills each slot of the effect, where the names differ."""
    traits: frozenset[str] = frozenset()
    of: tuple[str, ...] = ()
    """What the effect applies to: global generators, a class to build, or a name."""
    only_in: Mapping[str, str] = field(default_factory=dict)
    """For each trait that only some releases have, the behaviour under `affected` that names them."""
    loop: str = ""
    """For a call that trains, its entry under `loops`; by default the one that is named after the effect."""


@dataclass(frozen=True)
class ClassModel:
    name: str
    role: str
    traits: frozenset[str]
    params: tuple[str, ...]
    use: Mapping[str, str]
    methods: Mapping[str, CallModel]
    attributes: Mapping[str, str]
    when: Mapping[str, Mapping[object, frozenset[str]]] = field(default_factory=dict)
    """For a parameter and its value, the traits that an instance has in place of `traits`."""


@dataclass(frozen=True)
class Interface:
    members: frozenset[str]
    """Every public method that an instance may have."""
    signatures: Mapping[str, str]
    """The parameters of some of them, as Python writes them."""


@dataclass
class Models:
    """All library knowledge. A name may hold `*`; an exact name wins, then the longest pattern."""

    classes: dict[str, ClassModel] = field(default_factory=dict)
    functions: dict[str, CallModel] = field(default_factory=dict)
    methods: dict[str, CallModel] = field(default_factory=dict)
    """Methods that mean the same on any object."""
    interfaces: dict[str, Interface] = field(default_factory=dict)
    loops: dict[str, LoopModel] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """For patterns of file names, what a load of weights does about the optimizer."""
    aliases: dict[str, str] = field(default_factory=dict)
    harmless: set[str] = field(default_factory=lambda: set(sys.stdlib_module_names))
    """Packages whose unmodelled calls never save or restore what they are given."""
    affected: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each behaviour that only some releases have, the library and the specifier."""
    newest: dict[str, str] = field(default_factory=dict)
    distributions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The other names under which a library is installed."""
    traits: set[str] = field(default_factory=set)
    _found: dict[str, ClassModel | CallModel | None] = field(default_factory=dict)

    def checkpoint_hooks(self, moment: str) -> set[str]:
        """The methods that a library's loop hands the checkpoint to, at `save` or at `load`."""
        hooks = (hook for loop in self.loops.values() for hook in loop.hooks.get(moment, ()))
        return {hook.name for hook in hooks if hook.arguments[-1:] == ("checkpoint",)}

    def canonical(self, name: str) -> str:
        return self.aliases.get(name, name)

    def resolve(self, dotted: str) -> str:
        """The canonical name, where a module on the way may be an alias too."""
        name = ""
        for part in dotted.split("."):
            name = self.canonical(f"{name}.{part}" if name else part)
        return name

    def names(self, name: str) -> bool:
        """Whether this very name is modelled, in which case the model outranks the source."""
        return name in self.classes or name in self.functions

    def find(self, name: str) -> ClassModel | CallModel | None:
        if name not in self._found:
            fitting = (key for head, key in self._patterns if name.startswith(head) and fnmatchcase(name, key))
            key = name if self.names(name) else max(fitting, key=len, default="")
            self._found[name] = self.classes.get(key) or self.functions.get(key)
        return self._found[name]

    @cached_property
    def _patterns(self) -> list[tuple[str, str]]:
        """Each with its plain beginning, which spares most of them from being compiled."""
        return [(re.split(r"[*?[]", key)[0], key) for key in (*self.functions, *self.classes) if "*" in key]

    def interface(self, name: str) -> Interface | None:
        fitting = (key for key in self.interfaces if key == name or fnmatchcase(name, key))
        return self.interfaces.get(name if name in self.interfaces else max(fitting, key=len, default=""))

    def is_class_name(self, word: str) -> bool:
        return word in self._class_names

    @cached_property
    def _class_names(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[2] for name in self.classes)

    @cached_property
    def waiting_methods(self) -> frozenset[str]:
        """The names of the methods that wait for work in the background."""
        methods = (each for cls in self.classes.values() for each in cls.methods.items())
        return frozenset(name for name, call in methods if call.effect == "wait")

    @cached_property
    def making_methods(self) -> frozenset[str]:
        """The names of the methods that give a new state."""
        methods = (each for cls in self.classes.values() for each in cls.methods.items())
        return frozenset(name for name, call in methods if call.effect == "make")

    @cached_property
    def told_by_gradients(self) -> dict[str, CallModel]:
        """The methods that mean the same on an object of unknown class, once they are given gradients."""
        methods = (each for cls in self.classes.values() for each in cls.methods.items())
        return {name: call for name, call in methods if "told-by-gradients" in call.traits}

    @cached_property
    def attaching_methods(self) -> frozenset[str]:
        """The names of the methods that attach a handler to an engine."""
        methods = (each for cls in self.classes.values() for each in cls.methods.items())
        return frozenset(name for name, call in methods if call.effect == "attach")

    @cached_property
    def told_by_method(self) -> dict[str, ClassModel]:
        """For each method that gives away the class of its object, the first class that has it."""
        methods = ((name, call, cls) for cls in reversed(self.classes.values()) for name, call in cls.methods.items())
        return {name: cls for name, call, cls in methods if "tells-class" in call.traits}

    @cached_property
    def compiled_fits(self) -> frozenset[str]:
        """The names of the methods by which a model trains itself."""
        methods = (each for cls in self.classes.values() for each in cls.methods.items())
        return frozenset(name for name, call in methods if call.effect == "fit_compiled")

    def kind_of_file(self, name: str) -> str:
        return self.files.get(max((key for key in self.files if fnmatchcase(name, key)), key=len, default=""), "")

    def libraries(self) -> set[str]:
        """The names under which a release may be asked for."""
        from packaging.utils import canonicalize_name

        names = chain(modelled_libraries(), self.newest, *self.distributions.values(), dict(self.affected.values()))
        return set(map(canonicalize_name, names))

    def is_harmless(self, name: str) -> bool:
        return name.partition(".")[0] in self.harmless


class Reader:
    """Validates one file and adds it to the models."""

    def __init__(self, path: Path, models: Models, built_in: bool) -> None:
        self.path, self.models, self.built_in = path, models, built_in

    def fail(self, key: str, problem: str, word: object = None) -> ConfigError:
        line = line_of(self.path, key, word)
        return ConfigError(": ".join(filter(None, (f"{self.path}:{line}" if line else str(self.path), key, problem))))

    def one_of(self, key: str, value: object, valid: Collection[str]) -> str:
        if isinstance(value, str) and value in valid:
            return value
        import difflib

        near = difflib.get_close_matches(str(value), list(valid), n=1)
        hint = f"did you mean `{near[0]}`?" if near else f"expected one of {', '.join(sorted(valid))}"
        raise self.fail(key, f"nothing is given; {hint}" if value is None else f"unknown `{value}`; {hint}", value)

    def table(self, key: str, value: object, valid: Collection[str] | None = None) -> dict[str, Any]:
        if value is None:
            return {}
        if not isinstance(value, dict):
            raise self.fail(key, "expected a mapping with text keys")
        for name in (name for name in value if not isinstance(name, str)):
            raise self.fail(key, f"expected a mapping with text keys; put the one read as `{name}` in quotes", name)
        for name in value if valid else ():
            self.one_of(key, name, valid or ())
        return value

    def words(self, key: str, value: object) -> tuple[str, ...]:
        items = [] if value is None else [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise self.fail(key, "expected a list of names")
        return tuple(items)

    def traits(self, key: str, value: object) -> frozenset[str]:
        """The built-in models define the traits; any other word in a user's file would silently do nothing."""
        words = self.words(key, value)
        if self.built_in:
            self.models.traits.update(words)
        return frozenset(self.one_of(key, word, self.models.traits) for word in words)

    def specifier(self, key: str, text: str) -> str:
        if not self.built_in:
            from packaging.specifiers import InvalidSpecifier, SpecifierSet

            try:
                SpecifierSet(text)
            except InvalidSpecifier as error:
                raise self.fail(key, f"`{text}` is no version specifier") from error
        return text

    def texts(self, key: str, value: object) -> dict[str, str]:
        table = self.table(key, value)
        for name, text in table.items():
            if not isinstance(text, str):
                raise self.fail(f"{key}.{name}", "expected text")
        return table

    def calls(self, key: str, value: object) -> dict[str, CallModel]:
        found: dict[str, CallModel] = {}
        for names, entry in self.table(key, value).items():
            at = f"{key}.{names}"
            spec = {"effect": entry} if isinstance(entry, str) else entry
            spec = self.table(at, spec, CALL_KEYS)
            model = CallModel(
                self.one_of(f"{at}.effect", spec.get("effect"), EFFECTS),
                self.words(f"{at}.params", spec.get("params")),
                self.texts(f"{at}.use", spec.get("use")),
                self.traits(f"{at}.traits", spec.get("traits")),
                self.words(f"{at}.of", spec.get("of")),
                self.texts(f"{at}.only_in", spec.get("only_in")),
                self.one_of(f"{at}.loop", spec["loop"], self.models.loops) if "loop" in spec else "",
            )
            for trait, behaviour in model.only_in.items():
                self.one_of(f"{at}.only_in", trait, model.traits)
                self.one_of(f"{at}.only_in.{trait}", behaviour, self.models.affected)
            if model.effect in NEED_OF and not model.of:
                raise self.fail(f"{at}.of", f"the effect `{model.effect}` needs it")
            if model.effect in OF_WORDS:
                for word in model.of or ([None] if model.effect == "event" else []):
                    self.one_of(f"{at}.of", word, OF_WORDS[model.effect])
            found.update(dict.fromkeys(_expand(names), model))
        return found

    def add_class(self, names: str, entry: object) -> None:
        at = f"classes.{names}"
        spec = self.table(at, entry, CLASS_KEYS)
        base = ClassModel("", "", frozenset(), (), {}, {}, {})
        if "extends" in spec:
            base = self.models.classes[self.one_of(f"{at}.extends", spec["extends"], self.models.classes)]
        attributes = self.texts(f"{at}.attributes", spec.get("attributes"))
        for name, kind in attributes.items():
            self.one_of(f"{at}.attributes.{name}", kind, ATTRIBUTE_KINDS)
        when = {}
        for name, cases in self.table(f"{at}.when", spec.get("when")).items():
            if not isinstance(cases, dict):
                raise self.fail(f"{at}.when.{name}", "expected a mapping from values to traits")
            when[name] = {value: self.traits(f"{at}.when.{name}", traits) for value, traits in cases.items()}
        for name in _expand(names):
            self.models.classes[name] = ClassModel(
                name,
                self.one_of(f"{at}.role", spec.get("role", base.role or None), ROLES),
                base.traits | self.traits(f"{at}.traits", spec.get("traits")),
                self.words(f"{at}.params", spec.get("params")) or base.params,
                {**base.use, **self.texts(f"{at}.use", spec.get("use"))},
                {**base.methods, **self.calls(f"{at}.methods", spec.get("methods"))},
                {**base.attributes, **attributes},
                {**base.when, **when},
            )

    def add_interface(self, names: str, entry: object) -> None:
        at = f"interfaces.{names}"
        spec = self.table(at, entry, INTERFACE_KEYS)
        signatures = self.texts(f"{at}.signatures", spec.get("signatures"))
        for name, text in signatures.items():
            try:
                is_valid = isinstance(ast.parse(f"lambda {text}: 0", mode="eval").body, ast.Lambda)
            except (SyntaxError, ValueError):
                is_valid = False
            if not is_valid:
                raise self.fail(f"{at}.signatures.{name}", "expected parameters as Python writes them")
        members = frozenset(" ".join(self.words(f"{at}.members", spec.get("members"))).split()).union(signatures)
        self.models.interfaces.update(dict.fromkeys(_expand(names), Interface(members, signatures)))

    def read(self) -> None:
        try:
            loaded = yaml.load(self.path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except OSError as error:
            raise self.fail("", f"cannot be read: {error.strerror}") from error
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            raise self.fail("", f"is not valid YAML: {' '.join(str(error).split())}") from error
        top = self.table("", loaded, TOP_KEYS)
        if top.get("format") != FORMAT:
            raise self.fail(
                "format", f"expected {FORMAT}, found {repr(top['format']) if 'format' in top else 'nothing'}"
            )
        models, library = self.models, str(top.get("library", ""))
        if "newest" in top:
            models.newest[library] = str(top["newest"])
        if "distributions" in top:
            models.distributions[library] = self.words("distributions", top["distributions"])
        for behaviour, specifier in self.texts("affected", top.get("affected")).items():
            models.affected[behaviour] = (library, self.specifier(f"affected.{behaviour}", specifier))
        models.harmless.update(self.words("harmless", top.get("harmless")))
        for names, target in self.texts("aliases", top.get("aliases")).items():
            models.aliases.update(dict.fromkeys(_expand(names), target))
        for names, kind in self.texts("files", top.get("files")).items():
            models.files.update(dict.fromkeys(_expand(names), self.one_of(f"files.{names}", kind, FILE_KINDS)))
        for name, entry in self.table("loops", top.get("loops")).items():
            models.loops[name] = read_loop(self, f"loops.{name}", entry)
        for names, entry in self.table("classes", top.get("classes")).items():
            self.add_class(names, entry)
        for names, entry in self.table("interfaces", top.get("interfaces")).items():
            self.add_interface(names, entry)
        models.functions.update(self.calls("functions", top.get("functions")))
        models.methods.update(self.calls("methods", top.get("methods")))


def _expand(names: str) -> list[str]:
    """`a.(b|c) d` stands for a.b, a.c and d."""
    found = []
    for name in names.replace("| ", "|").split():
        head, bracket, rest = name.partition("(")
        middle, _, tail = rest.partition(")")
        found += [full for part in middle.split("|") for full in _expand(head + part + tail)] if bracket else [name]
    return found


def builtin_files() -> list[Path]:
    # Other libraries' classes extend torch's.
    return sorted((RULES_DIR / "libraries").glob("*.yaml"), key=lambda path: (path.stem != "torch", path.stem))


def load_models(files: tuple[Path, ...]) -> Models:
    """The built-in models, then the user's files on top."""
    stamps = tuple(path.stat().st_mtime_ns if path.exists() else 0 for path in files)
    return _load(files, stamps)


@cache
def _load(files: tuple[Path, ...], _stamps: tuple[int, ...]) -> Models:
    models = Models()
    for path in (*builtin_files(), *files):
        Reader(path, models, built_in=path not in files).read()
    return models
