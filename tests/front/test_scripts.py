"""Scripts that are named like a library, and scripts made of cells."""

import sys

import pytest

from tests.front.project import RESTARTS

MAGICS = "# %% set up\n%matplotlib inline\n!echo it's (\ngpus = !nvidia-smi\n#%%\n%%bash\n\nls -l | wc\n# %%\n"
TRIPWIRE = "open('ran', 'a').write(__name__)\n"


def test_the_module_form_imports_nothing_from_the_folder(project):
    project.write("train.py", RESTARTS)
    for name in ("yaml", "pathspec", "packaging", "libcst", "ruff", "argparse", "__future__", "dataclasses", "msvcrt"):
        project.write(f"{name}.py", TRIPWIRE)
    done = project.run("python", "-m", "resumelint")
    assert "RSM101" in done.out, done.err
    assert not (project.folder / "ran").exists()


def test_nor_do_workers_that_start_afresh(project, monkeypatch):
    from tests.project.test_workers import scripts
    from tests.project.toy import run

    monkeypatch.setattr("threading.active_count", lambda: 2)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    for name in ("multiprocessing", "signal", "pickle", "yaml"):
        project.write(f"{name}.py", TRIPWIRE)
    outcome = run(scripts(project.folder / "scripts"), jobs=2)
    assert (len(outcome.findings), outcome.errors) == (4, ())
    assert not (project.folder / "ran").exists()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("flags", [["--fix", "--unsafe-fixes"], ["--add-noqa"]])
def test_a_script_of_cells_is_edited_as_it_is_without_its_magics(project, newline, flags):
    def with_magics(text):
        return text.replace("\nloader = ", f"\n{MAGICS}loader = ").replace("\n", newline) + "!ls"

    assert MAGICS in with_magics(RESTARTS).replace(newline, "\n")
    project.write("plain.py", RESTARTS)
    project.write("cells.py", with_magics(RESTARTS))
    assert project.codes("cells.py") == ["RSM101"]
    assert project.lint(*flags).status == 0
    assert project.read("cells.py") == with_magics(project.read("plain.py")) != with_magics(RESTARTS)


def test_a_magic_in_a_script_without_cells_is_a_syntax_error(project):
    project.write("train.py", f"%matplotlib inline\n{RESTARTS}")
    assert project.codes() == ["RSM901"]
