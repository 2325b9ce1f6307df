import os

import pytest

from resumelint.project.discovery import discover
from tests.project.layout import names, settings, write


def found(root, *paths, force=False, exclude=()):
    chosen = settings(root=root, exclude=exclude)
    return names(root, discover([root / path for path in paths or "."], lambda _: chosen, force).files)


def test_a_search_skips_environments_build_folders_and_copies(tmp_path):
    kept = ["a.py", "b.ipynb", "env/room.py", "pkg/build/__init__.py", "pkg/wandb/__init__.py"]
    skipped = ["notes.txt", "a.pyi", "build/lib/a.py", "wandb/run-1/files/a.py", ".ipynb_checkpoints/b.ipynb"]
    skipped += ["py311/pyvenv.cfg", "py311/bin/a.py", "conda/conda-meta/history", "conda/a.py", ".tox/a.py"]
    assert found(write(tmp_path, kept + skipped)) == kept


def test_gitignore_files_hold_from_the_top_of_the_repository_down(tmp_path):
    write(tmp_path, ["a.py", "gen_a.py", "local.py", "out/a.py", "src/a.py", "src/gen_a.py", "src/gen_keep.py"])
    write(tmp_path, ["src/b.py", "src/deep/b.py", "vendor/.git", "vendor/gen_a.py"])
    ignores = {".gitignore": b"\xef\xbb\xbfgen_*.py\r\n!\r\nout/\r\n", "src/.gitignore": "!gen_keep.py\n/b.py\n"}
    write(tmp_path, ignores | {".git/info/exclude": "local.py\n"})
    in_src = ["src/a.py", "src/deep/b.py", "src/gen_keep.py"]
    assert found(tmp_path) == ["a.py", *in_src, "vendor/gen_a.py"]
    assert found(tmp_path, "src") == in_src
    assert found(tmp_path, "out", "gen_a.py") == ["gen_a.py", "out/a.py"]


def test_a_gitignore_that_lists_what_to_keep(tmp_path):
    write(tmp_path, {".gitignore": "*\n!*/\n!*.py\n", "a/b.py": "", "a/c.ipynb": ""})
    assert found(tmp_path) == ["a/b.py"]
    write(tmp_path, {".gitignore": "cache/\n!a/\ndata/**\n!data/keep.py", "a/cache/b.py": ""})
    assert found(write(tmp_path, ["data/keep.py", "data/x.py"])) == ["a/b.py", "a/c.ipynb", "data/keep.py"]


def test_named_paths_escape_exclusion_unless_it_is_forced(tmp_path):
    write(tmp_path, ["train", "old/a.py", "old/sub/b.py", "a_test.py", "wandb/c.py", "a.py"])
    exclude = ("old", "*_test.py")
    named = ["a_test.py", "old/a.py", "old/sub", "train", "wandb/c.py"]
    assert found(tmp_path, exclude=exclude) == ["a.py"]
    assert found(tmp_path, *named, exclude=exclude) == ["a_test.py", "old/a.py", "old/sub/b.py", "train", "wandb/c.py"]
    assert found(tmp_path, *named, exclude=exclude, force=True) == ["train"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes and links")
def test_links_and_pipes_end_promptly_and_no_file_comes_twice(tmp_path):
    write(tmp_path, ["sub/z.py"])
    for name, target in {"sub/up": "..", "loop.py": "loop.py", "gone.py": "nothing", "alias.py": "sub/z.py"}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.py")
    assert found(tmp_path, ".", "sub", "sub/z.py") == ["sub/z.py"]
    assert found(tmp_path, "pipe.py", "loop.py") == ["loop.py", "pipe.py"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing"):
        found(tmp_path, "nothing")


def test_a_folder_that_cannot_be_listed_is_a_finding(tmp_path, monkeypatch):
    write(tmp_path, ["a.py", "locked/b.py"])
    real = os.scandir

    def scandir(path):  # permissions do not bind root, who runs the tests in many containers
        if path == tmp_path / "locked":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    result = discover([tmp_path], lambda _: settings(), False)
    assert names(tmp_path, result.files) == ["a.py"]
    assert [(each.code, each.location.path.name) for each in result.problems] == [("RSM901", "locked")]
    assert "Permission denied" in result.problems[0].message
