import pytest

from resumelint.cli.command import main
from resumelint.project.versions import Verdict, Versions
from resumelint.source.workspace import Workspace
from tests.project.layout import settings, write

LOCK = '[[package]]\nname = "other"\nversion = "9"\n\n[[package]]\nname = "accelerate"\nversion = "1.14.0"\n'
INLINE = '# /// script\r\n# dependencies = [\r\n#   "accelerate==1.14.0",\r\n# ]\r\n# ///\r\n'


def versions(root, files, entry="train.py", **changes):
    write(root, {entry: "", ".git": "", **files})
    return Versions(Workspace(), root / entry, settings(**changes))


@pytest.mark.parametrize(
    ("name", "content", "how"),
    [
        ("uv.lock", LOCK, "locked"),
        ("poetry.lock", LOCK.replace("\n", "\r\n"), "locked"),
        ("pdm.lock", '[[package]]\nversion="1.14.0"\nname="Accelerate"\n', "locked"),
        ("pylock.toml", LOCK.replace("package", "packages"), "locked"),
        ("Pipfile.lock", '{"default": {"accelerate": {"version": "==1.14.0"}}}', "locked"),
        ("requirements.txt", "-e .\nAccelerate[x] == 1.14.0 ; os_name != 'x' \\\n  --hash=sha256:0  # why\n", "pinned"),
        ("requirements.txt", "a\r\naccelerate==1.14.0\r\n".encode("utf-16"), "pinned"),
        ("requirements.txt", b"\xef\xbb\xbfaccelerate==1.14.0 # caf\xe9\rb", "pinned"),
        ("requirements/train.txt", "# C:\\\naccelerate==1.14.0", "pinned"),
        ("pyproject.toml", '\ufeff[project]\ndependencies = ["accelerate==1.14.0"]', "pinned"),
        ("pyproject.toml", '[dependency-groups]\na = [{include-group = "b"}, "accelerate==1.14.0"]', "pinned"),
        ("pyproject.toml", '[tool.poetry.dependencies]\naccelerate = {version = "1.14.0"}', "pinned"),
        ("setup.cfg", "[options]\ninstall_requires =\n  a\n  accelerate==1.14.0\n", "pinned"),
        ("setup.py", 'setup(install_requires=[name, "accelerate==1.14.0"])', "pinned"),
        ("Pipfile", '[packages]\naccelerate = "==1.14.0"\nother = "*"', "pinned"),
        ("environment.yml", "dependencies:\n- conda-forge::accelerate=1.14.0=py_0\n", "pinned"),
        ("requirements.yaml", "dependencies:\n- accelerate=1.14.0\n", "pinned"),
        ("my_env.yml", "dependencies:\n- accelerate=1.14.0\n", "pinned"),
        ("environment.yaml", "dependencies:\n- pip\n- pip:\n  - accelerate==1.14.0\n", "pinned"),
    ],
)
def test_each_source_of_an_exact_version(tmp_path, name, content, how):
    known = versions(tmp_path, {name: content}, "scripts/train.py")
    assert known.within("accelerate", "<1.15") == Verdict(True, f"accelerate 1.14.0, {how} in {name}")
    assert known.within("accelerate", ">=1.15").affected is False
    assert known.allows("accelerate", "1.14.0") and not known.allows("accelerate", "1.16.0")
    assert known.depends_on("accelerate") and not known.depends_on("torchdata")


def test_the_order_of_sources(tmp_path):
    files = {
        "uv.lock": LOCK,
        "train.py": INLINE,
        "requirements.txt": "accelerate==1.3",
        ".venv/lib/python3.12/site-packages/accelerate-1.4.dist-info": "",
        "pyproject.toml": '[project]\ndependencies = ["accelerate>=1.5"]',
    }

    def origin(**changes):
        return Versions(Workspace(), tmp_path / "train.py", settings(**changes)).within("accelerate", "<2").origin

    write(tmp_path, files)
    seen = [origin(versions=(("accelerate", "1.1"),))]
    for name in files:
        seen.append(origin())
        (tmp_path / name).unlink()
    assert [*seen, origin()] == [
        "accelerate 1.1, configured in the resumelint settings",
        "accelerate 1.14.0, locked in uv.lock",
        "accelerate 1.14.0, pinned in the script metadata of train.py",
        "accelerate 1.3, pinned in requirements.txt",
        "accelerate 1.4, installed in .venv",
        "accelerate >=1.5, declared in pyproject.toml",
        "",
    ]


def test_the_nearest_pin_counts_and_none_outside_the_project(tmp_path):
    write(tmp_path, {"requirements.txt": "c==1"})
    files = {"requirements.txt": "a==1\nb==1", "example/requirements.txt": "a==2\nb>=0"}
    known = versions(tmp_path / "project", files, "example/train.py")
    assert [known.within(name, "==1").affected for name in "abc"] == [False, True, None]


def test_included_files_even_in_a_circle(tmp_path):
    files = {"requirements.txt": "-r deps/a.txt\n-c pins.txt\n-r gone.txt", "pins.txt": "b==2"}
    known = versions(tmp_path, files | {"deps/a.txt": "--requirement=../requirements.txt\na==1"})
    assert known.within("a", "==1") == Verdict(True, "a 1, pinned in deps/a.txt")
    assert known.within("b", "==2").affected and not known.depends_on("b")


@pytest.mark.parametrize(
    ("declared", "affected", "verdict"),
    [
        (">=1.15", "<1.15", False),
        (">=1.14", "<1.15", None),
        (">=1.0,<1.15", "<1.15", True),
        ("<=1.15", "<1.15", None),
        (">1.14.2", "<=1.14.2", False),
        ("~=1.14.0", ">=1.10,<1.15", True),
        ("==1.*", ">=1.10,<1.15", None),
        (">=1,!=1.2.0", "==1.2.0", False),
        (">=1", "", True),
        ("==2.6.0+cu121", ">=2.6", True),
        ("==2.6.0.dev1", ">=2.6", True),
        ("", "<1.15", None),
        (" @ https://example.invalid/a.zip", "<1.15", None),
        ("===odd", "<1.15", None),
    ],
)
def test_a_range_is_inside_outside_or_undecided(tmp_path, declared, affected, verdict):
    known = versions(tmp_path, {"requirements.txt": f"some_lib{declared}"})
    assert known.within("some-lib", affected).affected is verdict
    assert known.depends_on("some.lib")


@pytest.mark.parametrize(
    ("name", "content", "inside", "outside"),
    [
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "^2.1"', "2.9", "3.0"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "^0.2.1"', "0.2.9", "0.3"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "~2.1"', "2.1.5", "2.2"),
        ("environment.yml", "dependencies: [pytorch=2.1]", "2.1.5", "2.2"),
        ("environment.yml", "dependencies: ['pytorch >=2.1,<=2.3']", "2.3", "2.4"),
        ("requirements.txt", "torch==1; os_name=='a'\ntorch==2; os_name!='a'", "2", "3"),
    ],
)
def test_other_notations_for_ranges(tmp_path, name, content, inside, outside):
    known = versions(tmp_path, {name: content})
    assert known.allows("torch", inside) and not known.allows("torch", outside)


@pytest.mark.parametrize("content", [b"\xff\x00[", b"[]", b"package = 1\nproject = 2\ndependencies: 3", b"[" * 5000])
def test_damaged_files_say_nothing(tmp_path, content):
    damaged = ["uv.lock", "Pipfile.lock", "Pipfile", "pyproject.toml", "setup.cfg", "setup.py", "environment.yml"]
    known = versions(tmp_path, dict.fromkeys([*damaged, "requirements.txt"], content))
    assert known.within("torch", "<2") == Verdict(None, "")
    assert known.allows("torch", "1")


SIDE_FILES = [
    ("docs-requirements.txt", "torch==2.1.0"),
    ("requirements_dev.txt", "-r requirements.txt\ntorch==2.1.0"),
    ("requirements/lint.txt", "torch==2.1.0"),
    ("testrequirements.txt", "torch==2.1.0"),
    ("environment-docs.yml", "dependencies: [pytorch=2.1.0]"),
    ("pylock.dev.toml", '[[packages]]\nname = "torch"\nversion = "2.1.0"'),
    ("pyproject.toml", '[project.optional-dependencies]\ndocs = ["torch==2.1.0"]'),
    ("pyproject.toml", '[dependency-groups]\nlint = ["torch==2.1.0"]'),
    ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\ntorch = "2.1.0"'),
    ("setup.cfg", "[options.extras_require]\ntesting = torch==2.1.0"),
    ("Pipfile", '[dev-packages]\ntorch = "==2.1.0"'),
]


@pytest.mark.parametrize(("name", "content"), SIDE_FILES)
@pytest.mark.parametrize(("main", "is_old"), [("torch>=2.6", False), ("torch", None), ("numpy", True)])
def test_side_requirements_count_only_where_the_main_ones_are_silent(tmp_path, name, content, main, is_old):
    known = versions(tmp_path, {"requirements.txt": main, name: content})
    assert known.within("torch", "<2.6").affected is is_old
    assert known.depends_on("torch") is (main != "numpy")


@pytest.mark.parametrize(
    ("files", "is_old"),
    [
        ({"requirements-docker.txt": "torch==2.1.0"}, True),
        ({"requirements-latest.txt": "torch==2.1.0"}, True),
        ({"requirements.txt": "torch>=2\n-r requirements-dev.txt", "requirements-dev.txt": "torch==2.1.0"}, True),
        ({"requirements-dev.txt": "-r requirements/base.txt", "requirements/base.txt": "torch==2.1.0"}, True),
        ({"requirements-dev.txt": "-c pins.txt", "pins.txt": "torch==2.1.0"}, None),
    ],
)
def test_which_files_are_main_ones(tmp_path, files, is_old):
    known = versions(tmp_path, {"requirements.txt": "torch>=2", **files})
    assert known.within("torch", "<2.6").affected is is_old


WHEEL = "https://example.invalid/cu121/torch-2.3.1%2Bcu121-cp311-cp311-linux_x86_64.whl"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("requirements.txt", f"torch @ {WHEEL}#sha256=00 ; os_name == 'posix'"),
        ("requirements.txt", WHEEL),
        ("requirements.txt", "./wheels/torch-2.3.1+cu121-1-cp311-none-any.whl"),
        ("pyproject.toml", f'[project]\ndependencies = ["torch[extra]@{WHEEL}"]'),
        ("pyproject.toml", f'[tool.poetry.dependencies]\ntorch = {{url = "{WHEEL}"}}'),
        ("pyproject.toml", f'[tool.poetry.dependencies]\ntorch = [{{url = "{WHEEL}", platform = "linux"}}]'),
        ("Pipfile", f'[packages]\ntorch = {{file = "{WHEEL}"}}'),
    ],
)
def test_a_wheel_gives_its_version(tmp_path, name, content):
    verdict = versions(tmp_path, {name: content}).within("torch", "==2.3.1")
    assert verdict == Verdict(True, f"torch 2.3.1+cu121, pinned in {name}")


@pytest.mark.parametrize(
    ("constraint", "is_old"),
    [
        ('[{version = "2.3.1", platform = "darwin"}, {version = "2.3.1+cu121", platform = "linux"}]', True),
        ('[{version = "2.2.2", platform = "darwin"}, {version = "^2.6", platform = "linux"}]', None),
        ('"~1.13 || ~2.1"', True),
        ("[]", None),
    ],
)
def test_alternatives_decide_only_if_they_agree(tmp_path, constraint, is_old):
    known = versions(tmp_path, {"pyproject.toml": f"[tool.poetry.dependencies]\ntorch = {constraint}"})
    assert known.within("torch", "<2.6").affected is is_old


def test_a_configured_library_that_no_model_knows_is_named_once(tmp_path, capsys):
    config = '[versions]\ntorhc = "2.3.1"\ntorch = "2.3.1"\npytorch_lightning = "2.1"\ndiffusers = "0.11"'
    write(tmp_path, {"a.py": "", "b.py": "", "resumelint.toml": config})
    assert main([str(tmp_path)]) == 0
    [warning] = capsys.readouterr().err.splitlines()
    assert warning.endswith("no model knows the releases of `torhc`; the nearest valid one is `torch`")
