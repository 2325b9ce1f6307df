"""A method that a model leaves out of an interface would be reported as missing, so each is held against torch."""

import inspect

import pytest

from resumelint.libraries.models import load_models
from resumelint.run.signatures import parameters

pytestmark = pytest.mark.training


@pytest.mark.parametrize(
    "package", ["torch", "torch.nn", "torch.optim", "torch.optim.lr_scheduler", "torch.amp", "torch.utils.data"]
)
def test_an_interface_has_every_public_method(package):
    models, checked = load_models(()), 0
    for name, cls in vars(pytest.importorskip(package)).items():
        model = models.find(f"{package}.{name}")
        interface = models.interface(model.name) if hasattr(model, "role") else None
        is_own = inspect.isclass(cls) and cls.__module__.startswith(package)
        if not (interface and is_own and all(hasattr(cls, method) for method in interface.signatures)):
            continue  # a pattern also fits the helpers that a package imports
        checked += 1
        assert {each for each in dir(cls) if each[0] != "_" and callable(getattr(cls, each))} <= interface.members, name
        for method, text in interface.signatures.items():
            modelled = [each.name.value for each in parameters(text).params]
            assert list(inspect.signature(getattr(cls, method)).parameters)[1:] == modelled, name
    assert checked
