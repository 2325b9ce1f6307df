"""Choosing projects and trainers, and changing copies of them."""

import pytest

from benchmarks.commands import BenchmarkError
from benchmarks.corpus import CHECKOUTS, RELEASES, Project, choose, find_checkouts
from benchmarks.scratch import CACHE, scratch_copy
from benchmarks.trainers import Trainer, listed_trainers, mutated, trainers_of

SOURCE = "optimizer.load_state_dict(c)\nsampler.set_epoch(e)\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "train.py").write_text(SOURCE)
    (tmp_path / "other.py").write_text("x = 1\n")
    return Project("demo", tmp_path)


def test_checkouts_that_repeat_a_release_are_passed_over(tmp_path):
    for name in ("torchtune", "accelerate@12345678", "mine", ".hidden"):
        (tmp_path / name).mkdir()
    assert list(find_checkouts(tmp_path)) == ["accelerate@12345678", "mine"]


def test_a_project_is_chosen_with_or_without_its_commit():
    names = ["a", "b@1", "b@2"]
    assert [choose(names, wanted) for wanted in ([], ["b"], ["b@2", "a"])] == [names, ["b@1", "b@2"], ["a", "b@2"]]
    with pytest.raises(BenchmarkError, match="no project is named c"):
        choose(names, ["c"])


def test_every_listed_trainer_is_pinned_and_gives_its_reasons(tmp_path):
    names = {entry["project"] for entry in listed_trainers()}
    assert names <= {*RELEASES, *CHECKOUTS}
    reasons = [why for name in names for t in trainers_of(Project(name, tmp_path)) for why in t.left_out.values()]
    assert reasons and all(reasons)


def test_left_out_mutations_are_not_harmful(project):
    trainer = Trainer(project, "train.py", left_out={"train.py:1": "plain SGD"})
    assert [mutation.role for mutation in trainer.harmful()] == ["set_epoch"]


def test_a_judgement_that_meets_no_mutation_is_an_error(project):
    with pytest.raises(BenchmarkError, match=r"train\.py:7"):
        Trainer(project, "train.py", left_out={"train.py:7": "moved"}).harmful()


def test_a_copy_is_put_back_and_the_original_is_never_touched(project):
    with scratch_copy(project.folder) as scratch:
        for mutation in Trainer(project, "train.py").harmful():
            with mutated(scratch, mutation):
                assert (scratch.folder / "train.py").read_text().count("pass") == 1
                (scratch.folder / "other.py").write_text("x = 22\n")
                (scratch.folder / CACHE).mkdir()
                assert scratch.changed() == ["other.py", "train.py"]
                assert (project.folder / "train.py").read_text() == SOURCE
            assert not (scratch.folder / CACHE).exists()
            assert {path.name: path.read_text() for path in scratch.folder.glob("*.py")} == {
                "train.py": SOURCE,
                "other.py": "x = 1\n",
            }
