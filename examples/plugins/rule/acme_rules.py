"""A team's own rule: a resume must load every weight."""

from collections.abc import Iterator

import libcst.matchers as m

from resumelint import Fix
from resumelint.plugin import Editor, Hazard, Message, Rule, RuleInfo, Run

INFO = RuleInfo(
    code="ACM101",
    name="lenient-resume",
    fix="unsafe",
    summary="A resume loads the weights with `strict=False`.",
    messages={
        "default": Message(
            text="`{name}` is restored with `strict=False`, so a renamed layer starts over without an error",
            help="Leave `strict` at its default.",
        )
    },
)


def check(run: Run) -> Iterator[Hazard]:
    for model in run.with_role("model"):
        for restore in model.restores:
            # What is loaded before the resume begins is pretrained, and may well be partial.
            resuming = run.restore is not None and restore.time >= run.restore.time
            if resuming and m.matches(restore.place.argument("strict").node, m.Name("False")):
                yield Hazard(restore.place, {"name": model.name}, related=[(model.built, "it is built here")])


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    editor.remove_argument(hazard.place.location, "strict")
    # Unsafe, since a checkpoint that loaded before may now be refused.
    return editor.fix("Remove `strict=False`", "unsafe")


RULES = [Rule(INFO, check, repair)]
