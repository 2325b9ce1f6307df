"""Beside the real ruff."""

import pytest

from tests.front.project import on_loop

EXTERNAL = '[tool.ruff.lint]\nexternal = ["RSM"]\n'


@pytest.mark.parametrize(
    ("comment", "settings", "kept"),
    [
        ("# noqa: RSM101", EXTERNAL, True),
        ("# noqa: RSM101, E501", EXTERNAL, True),
        ("# noqa: RSM101", "", False),
        ("# resumelint: ignore[RSM101] a demo", "", True),
    ],
)
def test_ruff_keeps_our_suppressions(project, comment, settings, kept):
    project.write("train.py", on_loop(comment))
    project.write("pyproject.toml", settings)
    assert project.run("ruff", "check", "--select", "RUF100,RUF102", "--fix").status == 0
    assert project.codes() == ([] if kept else ["RSM101"])


def test_our_comment_still_counts_after_ruff_wraps_the_line(project):
    project.write(
        "train.py", on_loop("# resumelint: ignore[RSM101] a reason so long that the formatter wraps the loop")
    )
    project.run("ruff", "format")
    assert "\n):  # resumelint: ignore[RSM101]" in project.read("train.py")
    assert project.codes("--extend-select", "RSM902") == []
