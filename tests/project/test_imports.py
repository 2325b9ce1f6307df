import pytest

from resumelint.project.imports import Importer
from resumelint.source.workspace import Workspace
from tests.project.layout import names, settings, write


def importer(folder, entry, **changes):
    return Importer(Workspace(), folder / entry, settings(**changes))


def resolve(root, entry, name, importing=None, **changes):
    module = importer(root, entry, **changes).top(name, root / (importing or entry))
    return module and names(root, [module.file or module.folders[0]])[0]


@pytest.mark.parametrize(
    ("files", "entry", "root"),
    [
        ([".git/HEAD", "libs/a/pyproject.toml"], "libs/a/x/train.py", "."),
        ([".git"], "a/b/c/d/e/train.py", "."),
        (["p/setup.py"], "p/scripts/train.py", "p"),
        (["p/pyproject.toml", "p/pkg/__init__.py", "p/pkg/setup.py"], "p/pkg/train.py", "p"),
        (["t/pkg/__init__.py", "t/pkg/sub/__init__.py"], "t/pkg/sub/train.py", "t"),
        (["t/pkg/__init__.py"], "t/pkg/plain/train.py", "t"),
        (["p/requirements.txt"], "p/scripts/train.py", "p"),
        (["p/src/pkg/__init__.py"], "p/src/pkg/train.py", "p"),
        ([], "p/train.py", "p"),
        ([".git/HEAD", "v/site-packages/pkg/__init__.py"], "v/site-packages/pkg/train.py", "v/site-packages"),
    ],
)
def test_the_project_root(tmp_path, monkeypatch, files, entry, root):
    write(tmp_path, [*files, entry])
    monkeypatch.chdir((tmp_path / entry).parent)
    assert importer(tmp_path, entry).root == tmp_path / root


def test_a_repository_or_configuration_in_the_home_folder_is_no_root(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(write(tmp_path, [".git/HEAD", "pyproject.toml", "work/train.py"])))
    assert importer(tmp_path, "work/train.py", root=tmp_path).root == tmp_path / "work"


def test_the_order_of_places(tmp_path):
    places = ["scripts/lib/__init__.py", "scripts/lib.py", "extra/lib.py", "lib.py", "src/lib.py"]
    write(tmp_path, ["pyproject.toml", "scripts/train.py", *places])
    for place in places:
        assert resolve(tmp_path, "scripts/train.py", "lib", source_roots=(tmp_path / "extra",)) == place
        (tmp_path / place).unlink()
    assert resolve(tmp_path, "scripts/train.py", "lib") is None


@pytest.mark.parametrize(
    ("files", "entry", "name", "expected"),
    [
        ({"lib/__init__.py": ""}, "examples/a/train.py", "lib", "lib/__init__.py"),
        ({"notebooks/lib.py": ""}, "notebooks/train.ipynb", "lib", "notebooks/lib.py"),
        ({"pkg/__init__.py": "", "pkg/lib.py": ""}, "pkg/train.py", "lib", "pkg/lib.py"),
        ({"pkg/__init__.py": "", "pkg/lib.py": "", "pkg/t.py": "from . import a"}, "pkg/t.py", "lib", None),
        ({"datasets.py": "import datasets"}, "datasets.py", "datasets", None),
        ({"datasets/mnist/train.csv": ""}, "train.py", "datasets", None),
        ({"datasets/prepare.py": "", "t.py": "from datasets import load_dataset"}, "t.py", "datasets", None),
        ({"datasets/prepare.py": "", "t.py": "import datasets\ndatasets.load()"}, "t.py", "datasets", None),
        ({"datasets/prepare.py": "", "t.py": "from datasets import (\n prepare)"}, "t.py", "datasets", "datasets"),
        ({"util/io/misc.py": "", "t.py": "import util.io.misc as m"}, "t.py", "util", "util"),
        ({"src/accelerate/__init__.py": "__version__ = '1'"}, "train.py", "accelerate", None),
        ({"datasets/__init__.py": ""}, "train.py", "datasets", "datasets/__init__.py"),
        ({"accelerate/setup.py": ""}, "train.py", "accelerate", None),
        ({"lib.py": "", "target/a-1.dist-info/RECORD": ""}, "target/train.py", "lib", None),
        ({"trace.py": ""}, "train.py", "trace", "trace.py"),
        ({".git": "", "random.py": ""}, "scripts/train.py", "random", None),
        ({"site-packages/torch/__init__.py": ""}, "site-packages/lib/train.py", "torch", None),
        ({"site-packages/a/__init__.py": ""}, "site-packages/a/train.py", "a", "site-packages/a/__init__.py"),
    ],
)
def test_what_is_the_projects_own(tmp_path, files, entry, name, expected):
    assert resolve(write(tmp_path, {entry: "", **files}), entry, name) == expected


def test_a_linked_script_imports_from_where_it_really_is(tmp_path):
    write(tmp_path, ["real/train.py", "real/lib.py", "bin/other.py"])
    (tmp_path / "bin/train.py").symlink_to(tmp_path / "real/train.py")
    assert resolve(tmp_path, "bin/train.py", "lib") == "real/lib.py"


def test_relative_imports_and_submodules(tmp_path):
    write(tmp_path, ["pkg/__init__.py", "pkg/a.py", "pkg/plain/b.py", "pkg/data/x.csv"])
    finder, importing = importer(tmp_path, "pkg/a.py"), tmp_path / "pkg/plain/b.py"
    plain, package = finder.relative(1, importing), finder.relative(2, importing)
    assert (plain.file, package.file) == (None, tmp_path / "pkg/__init__.py")
    assert finder.child(package, "plain") == plain
    assert finder.child(plain, "b").file == importing
    assert finder.child(package, "data") is None
    assert finder.child(finder.child(package, "a"), "b") is None
    assert finder.relative(99, importing) is None


ADDER = "import sys\n\ndef add(path):\n    sys.path.insert(0, path)\n\nfolder = join(here, '..', 'lib')\nadd(folder)\n"


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("import sys\nsys.path.append('../lib')", True),
        ("import sys\nsys.path.insert(0, str(Path(__file__).parent.parent / 'lib'))", True),
        ("import sys\nLIB = os.path.join(ROOT, 'lib')\nsys.path += [LIB]", True),
        ("import paths  # noqa\n", True),
        ("import sys\n# sys.path.append('../lib')", False),
        ("import sys\nsys.path.append('/srv/lib')\nopen('lib')", False),
    ],
)
def test_a_folder_that_the_script_puts_on_the_path(tmp_path, script, found):
    write(tmp_path, {"pyproject.toml": "", "lib/core.py": "", "tools/paths.py": ADDER, "tools/train.py": script})
    assert resolve(tmp_path, "tools/train.py", "core") == ("lib/core.py" if found else None)
