"""RSM708 needs two GPUs to show. Here storages only bear a GPU's name, and the load tells where it would put them."""

import pytest

pytestmark = pytest.mark.training


@pytest.mark.parametrize(("location", "expected"), [(None, "cuda:0"), ("cpu", "cpu"), ("cuda:1", "cuda:1")])
def test_a_load_goes_to_the_device_of_the_writer_unless_it_is_mapped(location, expected, tmp_path, monkeypatch):
    torch, asked = pytest.importorskip("torch"), set()

    def place(storage, device):
        asked.add(device)
        return storage

    monkeypatch.setattr(torch.serialization, "_package_registry", [(0, lambda _: "cuda:0", place)])
    model = torch.nn.Linear(4, 1)
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.ones(4)).backward()
    optimizer.step()
    torch.save({"optimizer": optimizer.state_dict()}, tmp_path / "last.pt")
    torch.load(tmp_path / "last.pt", map_location=location)
    assert asked == {expected}
