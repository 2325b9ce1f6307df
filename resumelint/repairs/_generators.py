"""Code for the generators that fixes give to loaders and samplers."""

from __future__ import annotations

import libcst as cst

from resumelint.edits.editor import Editor

STATEFUL_SAMPLERS = "torchdata.stateful_dataloader.sampler"


def new_generator(editor: Editor, at: cst.CSTNode, seed: str | None = None) -> str:
    code = f"{editor.name_for('torch.Generator', at)}()"
    return f"{code}.manual_seed({seed})" if seed else code
