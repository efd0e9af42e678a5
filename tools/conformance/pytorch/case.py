"""A module with its inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

# As fractions of the largest element of a result.
SINGLE, HALF, BFLOAT = 1e-4, 5e-3, 4e-2


@dataclass(frozen=True)
class Case:
    name: str
    module: torch.nn.Module
    inputs: tuple[torch.Tensor, ...]
    tolerance: float
    opset: int | None  # None is the exporter's default


class Function(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    """The module of `function(*layers, *inputs)`."""

    def __init__(self, function: Callable[..., Any], *layers: torch.nn.Module) -> None:
        super().__init__()
        self.function = function
        self.layers = torch.nn.ModuleList(layers)

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.function(*self.layers, *inputs)


def case(
    name: str, module: Callable[..., Any], *inputs: torch.Tensor, tolerance: float = SINGLE, opset: int | None = None
) -> Case:
    """Takes a module or a function."""
    # A module is wrapped too, or TorchScript would trace the default arguments of its `forward` as tensors.
    layers = [module] if isinstance(module, torch.nn.Module) else []
    function = torch.nn.Module.__call__ if layers else module
    return Case(name, Function(function, *layers), inputs, tolerance, opset)
