"""How argparse and click name the variable of a flag, and what scripts call the one for resuming."""

import re

# With nothing done with an option, all that is left to go by is what its name promises to whoever sets it.
RESUME_OPTION = re.compile(
    r"((auto_?|is_|do_)?resume(_from|_to)?|continue_from)(_last|_latest)?"
    r"(_checkpoint|_ckpt|_state|_train|_training|_epoch|_step|_iters?|_iteration)?(_path|_dir|_file|_folder)?"
    r"|continue_train(ing)?",
    re.IGNORECASE,
)


_CHECKPOINT_OPTION = re.compile(r"(load_)?(checkpoint|ckpt)(_path|_file)?", re.IGNORECASE)
_HELP_TO_RESUME = re.compile(r"\bresum(e|ing)\b", re.IGNORECASE)


def promises_resume(flag: str, help_text: object) -> bool:
    """By its name; or it names a checkpoint, and its help tells the user what for."""
    name = variable_for(flag)
    is_explained = _CHECKPOINT_OPTION.fullmatch(name) and _HELP_TO_RESUME.search(str(help_text))
    return bool(RESUME_OPTION.fullmatch(name) or is_explained)


def variable_for(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")
