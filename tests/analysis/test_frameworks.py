"""A trainer is found behind registries, names, launchers and decorators."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, body, script

OWN_REGISTRY = """
class Shelf:
    def __init__(self):
        self.items = {}

    def put(self, name=None):
        def keep(cls):
            self.items[name or cls.__name__] = cls
            return cls
        return keep

    def find(self, name):
        return self.items[name]

JOBS = Shelf()
"""
FUNCTION_REGISTRY = """
_JOBS = {}

def job(name):
    def keep(cls):
        _JOBS[name] = cls
        return cls
    return keep

def find(name):
    return _JOBS[name]
"""
LIBRARY_REGISTRY = "from mmengine import Registry\nJOBS = Registry('jobs')\n"
OTHER = "\n@{decorator}\nclass Other:\n    def run(self):\n        self.loss.backward()\n"


def trainer(decorator="", method="run"):
    head = f"@{decorator}\n" if decorator else ""
    return f"{IMPORTS}from jobs.base import *\n{head}class Job:\n    def {method}(self):\n{block(body(), 2)}"


def project(base, module, main):
    main = f"import importlib, os, sys\nfrom jobs.base import *\n{main}\n"
    return {"jobs/__init__.py": "", "jobs/base.py": base, "jobs/plain.py": module, "train.py": main}


def loops_found(understand, files):
    return [run.location.path.name for run in understand.report(files, "train.py").runs if run.resumes]


@pytest.mark.parametrize(
    ("base", "decorator", "main"),
    [
        (OWN_REGISTRY, "JOBS.put('plain')", "JOBS.find('plain')().run()"),
        (OWN_REGISTRY, "JOBS.put()", "JOBS.find(os.getenv('JOB', 'Job'))().run()"),
        (FUNCTION_REGISTRY, "job('plain')", "find('plain')().run()"),
        (LIBRARY_REGISTRY, "JOBS.register_module()", "JOBS.build({'type': 'Job'}).run()"),
    ],
)
def test_a_name_leads_to_a_registered_class_that_no_import_names(understand, base, decorator, main):
    module = trainer(decorator) + OTHER.format(decorator=decorator.replace("plain", "other"))
    assert loops_found(understand, project(base, module, main)) == ["plain.py"]


@pytest.mark.parametrize(
    ("more", "found"),
    [
        ("", ["plain.py"]),
        ("\n@JOBS.put()\nclass Longer(Job):\n    pass\n", ["plain.py"]),
        (OTHER.format(decorator="JOBS.put()"), []),
    ],
)
def test_an_unknown_name_leads_only_to_a_class_that_all_others_extend(understand, more, found):
    files = project(OWN_REGISTRY, trainer("JOBS.put()") + more, "JOBS.find(sys.argv[1])().run()")
    assert loops_found(understand, files) == found


@pytest.mark.parametrize(
    "main",
    [
        "importlib.import_module('jobs.plain').Job().run()",
        "def go(name):\n    importlib.import_module(f'jobs.{name}').Job().run()\ngo('plain')",
        "*path, name = 'jobs.plain.Job'.split('.')\ngetattr(importlib.import_module('.'.join(path)), name)().run()",
        "from jobs.plain import Job\nglobals()[os.getenv('JOB', 'Job')]().run()",
        "from jobs.plain import Job\neval(os.getenv('JOB', 'Job'))().run()",
        "from jobs.plain import Job\ngetattr(sys.modules[__name__], 'Job')().run()",
        "import argparse\nfrom jobs import plain\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--job', default='Job')\nplain.__dict__[parser.parse_args().job]().run()",
        "import pydoc\npydoc.locate(os.getenv('JOB', 'jobs.plain.Job'))().run()",
        "from jobs.plain import Job\n{'only': Job}[sys.argv[1]]().run()",
        "from jobs.plain import Job\ndef go(job: Job):\n    job.run()\ngo(getattr(sys.modules, sys.argv[1])())",
    ],
)
def test_a_class_is_found_by_its_name_its_table_or_an_annotation(understand, main):
    assert loops_found(understand, project("", trainer(), main)) == ["plain.py"]


def test_a_launcher_calls_the_object_that_it_is_given(understand):
    main = "import submitit\nfrom jobs.plain import Job\nsubmitit.AutoExecutor('logs').submit(Job())"
    assert loops_found(understand, project("", trainer(method="__call__"), main)) == ["plain.py"]


def test_a_decorator_restores_before_the_function_that_it_wraps(understand):
    wrapper = f"def resuming(train):\n    def wrapper():\n{block(RESTORE, 2)}        train(start)\n    return wrapper\n"
    loop = f"    for epoch in range(start, 10):\n        for batch in loader:\n{block(STEP, 3)}{block(SAVE, 2)}"
    understand(f"{IMPORTS}{BUILD}{wrapper}@resuming\ndef train(start):\n{loop}train()\n")


def test_a_load_is_tried_again(understand):
    head = """
    def read():
        for _ in range(3):
            try:
                return torch.load("last.pt")
            except OSError:
                pass
    """
    restore = RESTORE.replace('if os.path.exists("last.pt"):\n    saved = torch.load("last.pt")', "if saved := read():")
    understand(script(head, restore=restore))


def test_a_builder_that_calls_itself_does_not_hide_the_optimizer(understand):
    head = """
    def watch(optimizer, depth):
        return [watch(optimizer, depth - 1)] if depth else []
    """
    restore = RESTORE.replace('optimizer.load_state_dict(saved["optimizer"])', "pass")
    report = understand.report(script(head, build=BUILD + "watch(optimizer, int(input()))", restore=restore))
    assert [finding.code for finding in report.findings] == ["RSM305"]


def test_keywords_become_attributes_through_the_instance_dict(understand):
    head = """
    class Parts:
        def __init__(self, **parts):
            self.__dict__.update(parts)
    """
    restore = RESTORE.replace("scheduler.load", "Parts(rate=scheduler).rate.load")
    understand(script(head, restore=restore))


def test_other_tests_of_an_option_agree_with_the_class_that_its_default_names(understand):
    head = """
    def cosine(optimizer):
        return torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 100)
    kind = os.getenv("RATE", "cosine")
    """
    build = BUILD.replace("torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 100)", "globals()[kind](optimizer)")
    understand(
        script(head, build=build, restore=RESTORE.replace("scheduler.load", "kind == 'cosine' and scheduler.load"))
    )


@pytest.mark.parametrize("hooks", ["sorted(hooks, key=lambda hook: hook.rank)", "filter(None, hooks)"])
def test_hooks_are_called_by_name_in_any_order(understand, hooks):
    head = """
    class Quiet:
        rank = 1
        def resumed(self, saved):
            pass
    class Rate(Quiet):
        def resumed(self, saved):
            scheduler.load_state_dict(saved["scheduler"])  # scheduler
            pass
    hooks = [Quiet(), Rate()]
    """
    called = f"[getattr(hook, 'resumed')(saved) for hook in {hooks}]"
    understand(
        script(head, restore=RESTORE.replace('scheduler.load_state_dict(saved["scheduler"])  # scheduler', called))
    )


@pytest.mark.parametrize(("restore", "found"), [("pass", ["RSM401"]), ("settings.start = saved['epoch']", [])])
def test_a_default_that_a_config_may_override_is_no_restore(understand, restore, found):
    head = """
    import yaml
    class Settings:
        def __init__(self):
            self.start = 0
    settings = Settings()
    for key, value in yaml.safe_load(open("run.yaml").read()).items():
        setattr(settings, key, value)
    """
    text = script(head, restore=RESTORE.replace('start = saved["epoch"]', restore))
    files = {"train.py": text.replace("range(start", "range(settings.start"), "run.yaml": "rate: 1"}
    assert [finding.code for finding in understand.report(files).findings] == found


BASE_REGISTRY = """
KNOWN = {{}}
class Base:
    known = {{}}
    def __init_subclass__(cls, kind=None):
        {table}[kind or getattr(cls, "kind", cls.__name__)] = cls
class Middle(Base):
    pass
"""


@pytest.mark.parametrize(("table", "lookup"), [("KNOWN", "KNOWN"), ("cls.known", "Base.known")])
@pytest.mark.parametrize(
    ("head", "key"),
    [("(Middle, kind='plain'):", "plain"), ("(Base):\n    kind = 'plain'", "plain"), ("(Base):", "Job")],
)
def test_a_base_class_that_keeps_its_subclasses(understand, table, lookup, head, key):
    files = project(BASE_REGISTRY.format(table=table), trainer().replace("Job:", f"Job{head}"), "")
    for name, found in ((key, ["plain.py"]), ("Middle", [])):
        main = {"train.py": f"from jobs.base import Base, KNOWN\n{lookup}[{name!r}]().run()\n"}
        assert loops_found(understand, files | main) == found
