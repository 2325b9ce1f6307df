"""Whole runs of `verify`, on a trainer that needs no torch."""

import pytest

from resumelint import ConfigError, verify_resume


def decisive(result):
    return [(each.state, each.step) for each in result.kill_points[-1].differences if each.decisive]


def test_an_unseeded_endless_run_is_exact_at_each_kind_of_kill_point(toy):
    result = toy("endless")
    assert result.exact
    assert [(point.kind, point.step, point.verdict) for point in result.kill_points] == [
        ("mid-epoch", 4, "exact"),
        ("later-epoch", 8, "exact"),
        ("epoch-end", 12, "exact"),
        ("second-resume", 8, "exact"),
        ("during-save", 8, "exact"),
    ]
    assert [kind for kind, _ in result.not_tried] == ["longer-name"]


@pytest.mark.parametrize("noise", [(), ("noisy",)])
@pytest.mark.parametrize(
    ("fault", "state"), [("moment", "optimizer"), ("position", "batches"), ("average", "other weights")]
)
def test_lost_state_is_named(toy, fault, state, noise):
    result = toy(fault, *noise)
    assert (result.verdict, decisive(result)) == ("diverges", [(state, 5)])


def test_noise_between_launches_is_no_divergence(toy):
    result = toy("noisy", kill_points=["mid-epoch", "second-resume"])
    assert result.exact
    assert "varies between launches" in result.kill_points[0].note


@pytest.mark.parametrize("habit", ["warm-up", "aborts"])
def test_a_step_before_the_load_and_an_abort_after_the_end_are_harmless(toy, habit):
    assert toy(habit, kill_points=["mid-epoch"]).exact


def test_a_fault_of_the_second_resume(toy):
    result = toy("second", kill_points=["mid-epoch", "second-resume"])
    assert [(point.kind, point.verdict) for point in result.kill_points] == [
        ("mid-epoch", "exact"),
        ("second-resume", "diverges"),
    ]


def test_a_crash_gives_the_users_line(toy, tmp_path):
    result = toy("key")
    crash = result.kill_points[0].crash
    assert (result.verdict, crash.error) == ("crashes", "KeyError: 'momentum'")
    assert (crash.frames[-1].path, crash.frames[-1].code) == (tmp_path / "toy.py", 'saved["momentum"]')


def test_a_restart_that_ignores_its_checkpoint_diverges_until_it_is_given_it(toy):
    result = toy("ignores", kill_points=["mid-epoch"])
    assert (result.verdict, result.kill_points[-1].differences[0].detail) == ("diverges", "the restart loads nothing")
    assert toy("ignores", kill_points=["mid-epoch"], resume_args="--from {checkpoint}").exact


def test_a_torn_save_counts_only_when_asked_for(toy):
    result = toy("in-place")
    assert (result.verdict, result.kill_points[-1].verdict, result.kill_points[-1].counts) == (
        "exact",
        "crashes",
        False,
    )
    assert toy("in-place", kill_points=["mid-epoch", "during-save"]).verdict == "crashes"


def test_a_resume_from_an_older_checkpoint_is_noted(toy):
    last = toy("text-order", kill_points=["mid-epoch", "longer-name"]).kill_points[-1]
    assert (last.kind, last.checkpoint) == ("longer-name", "step-8.json")
    assert "not from the newest" in last.note


@pytest.mark.parametrize(("faults", "verdict"), [((), "exact"), (("sigterm-early",), "diverges")])
def test_the_save_on_sigterm(toy, faults, verdict):
    last = toy("sigterm", *faults, kill_points=["mid-epoch", "sigterm"]).kill_points[-1]
    assert (last.kind, last.step, last.verdict) == ("sigterm", 7, verdict)


def test_no_checkpoint_is_no_verdict(toy):
    result = toy("never-saves")
    assert result.verdict == "inconclusive"
    assert "No checkpoint was written in 26 steps" in result.reason


def test_a_restart_that_hangs_is_no_verdict(toy):
    result = toy("hangs-on-resume", time_limit=4)
    assert result.verdict == "inconclusive"
    assert "time limit" in result.reason


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("", {}),
        ("a {checkpoint}", {}),
        ("a '", {}),
        ("a", {"kill_points": ["midepoch"]}),
        ("a", {"steps": 1}),
        ("a", {"cwd": "/"}),
    ],
)
def test_bad_arguments(command, options):
    with pytest.raises(ConfigError):
        verify_resume(command, **options)
