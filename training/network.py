"""The network of `surfdom.methods.fit.backbone` in PyTorch, to be trained."""

import numba
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from surfdom.methods.fit.voxels import INPUTS, Voxels


@numba.njit(nogil=True)
def _copy_rows(rows: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    for at in range(len(indices)):
        row = indices[at]
        if row < len(rows):
            for column in range(rows.shape[1]):
                out[at, column] = rows[np.uint32(row), column]
        else:
            for column in range(rows.shape[1]):
                out[at, column] = 0


def _gathered(values: torch.Tensor, table: np.ndarray) -> torch.Tensor:
    out = torch.empty(table.size, values.shape[1], dtype=values.dtype)
    _copy_rows(values.view(torch.int64).numpy(), table.ravel(), out.view(torch.int64).numpy())
    return out.view(len(table), -1)


class _Convolution(torch.autograd.Function):
    """Being neighbours is mutual, so the gradient is gathered too, which is far quicker than scattering."""

    @staticmethod
    def forward(context, values: torch.Tensor, weight: torch.Tensor, table: np.ndarray) -> torch.Tensor:
        context.saved = values.detach(), weight.detach(), table
        return _gathered(values.detach(), table) @ weight.T

    @staticmethod
    def backward(context, gradient: torch.Tensor) -> tuple:
        values, weight, table = context.saved
        around, width = _gathered(gradient.contiguous(), table), len(weight)
        mirrored = weight.view(width, 27, -1).flip(1).transpose(0, 1).reshape(27 * width, -1)
        by_weight = (values.T.contiguous() @ around).view(-1, 27, width).flip(1).permute(2, 1, 0)
        return around @ mirrored, by_weight.reshape(width, -1), None


class _Block(nn.Module):
    def __init__(self, width: int, narrow: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, narrow)
        self.convolution = nn.Linear(27 * narrow, narrow, bias=False)
        self.gate = nn.Linear(narrow, width)
        self.own = nn.Linear(narrow, width)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, values: torch.Tensor, table: np.ndarray) -> torch.Tensor:
        narrow = self.narrow(functional.layer_norm(values, values.shape[1:]))
        mixed = _Convolution.apply(narrow, self.convolution.weight.bfloat16(), table) + narrow
        return values + self.out(functional.silu(self.gate(mixed)) * self.own(mixed))


class Network(nn.Module):
    def __init__(self, outputs: int, fine=(64, 32), coarse=(128, 64), depths=(2, 6, 2)) -> None:
        super().__init__()
        self.stem = nn.Linear(INPUTS, fine[0])
        self.first = nn.ModuleList(_Block(*fine) for _ in range(depths[0]))
        self.down = nn.Linear(8 * fine[0], coarse[0])
        self.middle = nn.ModuleList(_Block(*coarse) for _ in range(depths[1]))
        self.up = nn.Linear(coarse[0], 8 * fine[0])
        self.last = nn.ModuleList(_Block(*fine) for _ in range(depths[2]))
        self.head = nn.Linear(fine[0], outputs)
        nn.init.zeros_(self.head.weight)

    @torch.autocast("cpu", torch.bfloat16)
    def forward(self, voxels: Voxels) -> torch.Tensor:
        count, coarse = len(voxels.places), len(voxels.children)
        fine_table, coarse_table = (
            _rounded_up(voxels.neighbours, 256),
            _rounded_up(voxels.parent_neighbours, 64),
        )
        inputs = np.pad(voxels.inputs, ((0, len(fine_table) - count), (0, 0)))
        slots = np.pad(voxels.slots, (0, len(fine_table) - count), constant_values=8 * coarse)
        values, slots = functional.silu(self.stem(torch.from_numpy(inputs))), torch.from_numpy(slots)
        for block in self.first:
            values = block(values, fine_table)
        children = values.new_zeros(8 * len(coarse_table), values.shape[1]).index_copy(
            0, slots[:count], values[:count]
        )
        parents = self.down(children.view(len(coarse_table), -1))
        for block in self.middle:
            parents = block(parents, coarse_table)
        values = values + self.up(parents).view(-1, values.shape[1]).index_select(0, slots)
        for block in self.last:
            values = block(values, fine_table)
        return self.head(functional.layer_norm(values, values.shape[1:]))[:count].float()


def _rounded_up(table: np.ndarray, step: int) -> np.ndarray:
    """With rows that touch nothing. PyTorch compiles a product for each size, so there should be few."""
    padded = np.full(((len(table) // step + 1) * step, 27), 2**30, np.int32)
    padded[: len(table)] = np.where(table < len(table), table, 2**30)
    return padded
