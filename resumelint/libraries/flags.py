"""How argparse and click name the variable of a flag, and what scripts call the one for resuming."""

import re

# With nothing done with an option, all that is left to go by is what its name promises to whoever sets it.
RESUME_OPTION = re.compile(r"(auto_?)?resume(_from)?(_checkpoint|_ckpt|_training)?(_path|_dir)?", re.IGNORECASE)


def variable_for(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")
