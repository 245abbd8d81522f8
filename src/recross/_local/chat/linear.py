"""Faster linear layers for small float32 batches on a CPU.

Torch's default kernel rearranges the weights on every call, which at a few rows costs as much as the product itself.
oneDNN lets that be done once.
"""

import platform
from typing import Any

import torch

_TYPICAL_ROWS = 16


def pack_linear_layers(model: Any) -> None:
    if model.device.type != "cpu" or model.dtype != torch.float32 or not _has_packed_kernel():
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            _pack(layer)


def _has_packed_kernel() -> bool:
    # These operators serve torch's compiler and are not promised to stay.
    operators = ["_reorder_linear_weight", "_linear_pointwise"]
    return (
        platform.machine().lower() in {"x86_64", "amd64"}
        and torch.backends.mkldnn.is_available()
        and all(hasattr(torch.ops.mkldnn, name) for name in operators)
    )


def _pack(layer: Any) -> None:
    weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)
    bias, linear = layer.bias, torch.ops.mkldnn._linear_pointwise.default
    layer.forward = lambda inputs: linear(inputs, weight, bias, "none", [], "")
    layer.weight = None  # frees the unpacked copy
