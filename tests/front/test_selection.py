"""Which rules a choice turns on."""

import pytest

from resumelint.config import catalogue
from resumelint.config.catalogue import RuleInfo
from resumelint.config.selection import Choice, RuleSet

EVERY = set(catalogue.index())
STRICT = {"RSM207", "RSM503", "RSM505", "RSM708"}
DEFAULT = EVERY - STRICT - {"RSM902", "RSM903"}
RANDOMNESS = {code for code in EVERY if code.startswith("RSM2")}
READ = {"RSM901"}


@pytest.mark.parametrize(
    ("layers", "strict", "expected"),
    [
        ([], False, DEFAULT),
        ([], True, DEFAULT | STRICT),
        ([Choice(["ALL"])], False, EVERY),
        ([Choice(["RSM"])], False, DEFAULT),
        ([Choice(["RSM"])], True, DEFAULT | STRICT),
        ([Choice(["RSM2"])], False, RANDOMNESS - STRICT | READ),
        ([Choice(["RSM2"])], True, RANDOMNESS | READ),
        ([Choice(["RSM9"])], True, READ | {"RSM904"}),
        ([Choice(["RSM207", "unused-noqa"])], False, {"RSM207", "RSM902"} | READ),
        ([Choice(extend_select=["non-atomic-overwrite"])], False, DEFAULT | {"RSM503"}),
        ([Choice(ignore=["RSM207"])], True, DEFAULT | STRICT - {"RSM207"}),
        ([Choice(["RSM101"], ignore=["unreadable-file"])], False, {"RSM101"}),
        # The more specific selector wins, and `ignore` wins a tie.
        ([Choice(["RSM201"], ignore=["RSM2"])], False, {"RSM201"} | READ),
        ([Choice(["RSM2"], ignore=["RSM201", "ALL"])], False, RANDOMNESS - STRICT - {"RSM201"}),
        ([Choice(["RSM101"], ignore=["enumerate-restarts"])], False, READ),
        # A later layer wins, however specific the earlier one was.
        ([Choice(ignore=["RSM201"]), Choice(["RSM2"])], True, RANDOMNESS | READ),
        ([Choice(["RSM101"], ignore=["RSM201"]), Choice(extend_select=["RSM2"])], True, RANDOMNESS | READ | {"RSM101"}),
        ([Choice(["RSM101", "RSM201"]), Choice(ignore=["RSM1"])], False, {"RSM201"} | READ),
    ],
)
def test_enabled_rules(layers, strict, expected):
    assert RuleSet().enabled(layers, strict) == expected


def test_plugin_rules_are_chosen_like_the_built_in_ones():
    rules = RuleSet([RuleInfo("LAB001", "lab-rule"), RuleInfo("LAB002", "fussy-rule", strict=True)])
    assert rules.enabled([], False) == DEFAULT | {"LAB001"}
    assert rules.enabled([Choice(["LAB"])], True) == {"LAB001", "LAB002"} | READ


def test_the_index_that_is_read_without_yaml_agrees_with_the_yaml():
    parsed = [(info.code, info.name, info.strict) for info in catalogue.all_rules().values()]
    assert parsed == list(catalogue.index().values())
    assert len(parsed) == len(list(catalogue.RULES_DIR.glob("*.yaml")))
