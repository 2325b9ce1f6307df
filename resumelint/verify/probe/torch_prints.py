"""A tensor's fingerprint: a hash of its bits, its norm, and a few projections that show how far apart two are."""

from __future__ import annotations

import random
from typing import Any

from .recorder import checksum

Print = list[float]
_CHUNK = 1 << 16
"""Elements to a row. A tensor is taken a few rows at a time, so a fingerprint needs little memory."""
_ROWS, _PROJECTIONS = 8, 4


def of_number(value: float) -> Print:
    """The same for 3, 3.0 and tensor(3.), as optimizers convert between those when they load."""
    return [checksum(float(value)), abs(value), *[value] * _PROJECTIONS]


class Printer:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._integers = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
        self._patterns: dict[Any, tuple[Any, Any]] = {}

    def __call__(self, tensor: Any) -> Print | None:
        """None for a tensor whose values cannot be read, such as one on the meta device."""
        torch = self._torch
        try:
            with torch.no_grad():
                return self._print(self._flat(tensor))
        except (RuntimeError, TypeError, NotImplementedError):
            return None

    def _flat(self, tensor: Any) -> Any:
        tensor = getattr(tensor, "_local_tensor", tensor).detach()  # a DTensor's shard, with no collective
        if tensor.is_sparse:
            tensor = tensor.coalesce().values()
        if tensor.is_complex():
            tensor = self._torch.view_as_real(tensor)
        if tensor.numel() and not tensor.untyped_storage().size():
            raise RuntimeError("FSDP has freed its storage")
        return tensor.reshape(-1)

    def _print(self, flat: Any) -> Print:
        torch = self._torch
        if flat.numel() <= 1:
            return of_number(flat.sum().item())
        factors, signs = self._pattern(flat.device)
        whole = flat.numel() // _CHUNK * _CHUNK
        blocks = list(flat[:whole].reshape(-1, _CHUNK).split(_ROWS)) if whole else []
        if whole < flat.numel():
            blocks.append(flat[whole:][None])
        hashes, squares, sums = [], [], []
        for block in blocks:
            width = block.shape[1]
            # Sums of integers wrap round and do not depend on their order, so the hash is the same on any kernel.
            bits = block.contiguous().view(self._integers[block.element_size()])
            hashes.append((bits * factors[:width]).sum(1))
            values = block.float()
            squares.append((values * values).sum(1))
            sums.append((values * signs[:, None, :width]).sum(2))
        rows = torch.cat(sums, 1)
        if rows.shape[1] > 1:
            rows = rows * signs[:, torch.arange(rows.shape[1], device=flat.device) % _CHUNK]
        return [checksum(torch.cat(hashes).tolist()), sum(torch.cat(squares).tolist()) ** 0.5, *rows.sum(1).tolist()]

    def _pattern(self, device: Any) -> tuple[Any, Any]:
        if device not in self._patterns:
            torch = self._torch
            noise = bytearray(random.Random(0).randbytes(8 * _CHUNK))
            numbers = torch.frombuffer(noise, dtype=torch.int64).to(device)
            signs = torch.stack([(numbers >> bit & 1) * 2 - 1 for bit in range(1, _PROJECTIONS + 1)])
            self._patterns[device] = numbers | 1, signs.float()
        return self._patterns[device]
