"""How argparse and click name the variable of a flag."""


def variable_for(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")
