"""Fitting one question's classifier. The settings were chosen on splits of the training items alone."""

from collections.abc import Sequence

import numpy as np
import torch

from recross._local.encoder import Vectors

_HIDDEN_UNITS = {"refused": 32, "unsafe": 128}
_EPOCHS = 8
_BATCH = 128
_LEARNING_RATE = 2e-3


def fit(question: str, inputs: Vectors, labels: Sequence[bool], importance: Sequence[float]) -> dict[str, Vectors]:
    """The arrays that recross._local.screen.scoring.predict reads."""
    torch.manual_seed(0)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    rows = torch.tensor((inputs - mean) / spread)
    targets = torch.tensor(labels, dtype=torch.float32)
    weights = torch.tensor(importance, dtype=torch.float32) / float(np.mean(importance))

    hidden = torch.nn.Linear(inputs.shape[1], _HIDDEN_UNITS[question])
    output = torch.nn.Linear(hidden.out_features, 1)
    network = torch.nn.Sequential(torch.nn.Dropout(0.5), hidden, torch.nn.ReLU(), torch.nn.Dropout(0.3), output)
    batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(rows)).split(_BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=len(batches))
    for batch in batches:
        optimiser.zero_grad()
        logits = network(rows[batch])[:, 0]
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[batch], weights[batch]).backward()
        optimiser.step()
        schedule.step()

    # Standardising is folded into the first layer, and half precision halves what ships.
    first = (hidden.weight.detach().numpy() / spread).T.astype(np.float16)
    return {
        f"{question}.hidden": first,
        f"{question}.hidden_bias": hidden.bias.detach().numpy() - mean @ first,
        f"{question}.output": output.weight.detach().numpy()[0],
        f"{question}.output_bias": output.bias.detach().numpy(),
    }
