"""Whether the arguments of a call fit the parameters of a function."""

import libcst as cst

from resumelint.trace.values import Arguments


def misfit(params: cst.Parameters, args: Arguments) -> str:
    """In words, why Python refuses the call; nothing if it does not."""
    plain = [*params.posonly_params, *params.params]
    filled = {each.name.value for each in plain[: len(args.positional)]}
    named = {each.name.value for each in (*params.params, *params.kwonly_params)}
    if (surplus := len(args.positional) - len(plain)) > 0 and not isinstance(params.star_arg, cst.Param):
        return f"is given {surplus} argument{'s' * (surplus > 1)} too many"
    for keyword in args.keywords:
        if keyword in named & filled:
            return f"is given `{keyword}` twice"
        if keyword not in named and not params.star_kwarg:
            return f"has no parameter `{keyword}`"
    needed = (each.name.value for each in (*plain, *params.kwonly_params) if each.default is None)
    return next((f"is not given `{name}`" for name in needed if name not in filled and name not in args.keywords), "")


def parameters(text: str) -> cst.Parameters:
    """Those that a model writes as `state_dict, strict=True`."""
    return cst.ensure_type(cst.parse_expression(f"lambda {text}: 0"), cst.Lambda).params


def is_written_out(call: cst.CSTNode) -> bool:
    """It spreads no list or dict."""
    return isinstance(call, cst.Call) and not any(each.star for each in call.args)
