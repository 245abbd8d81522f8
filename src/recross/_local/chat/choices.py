"""How likely each of a few ways to begin a reply is, given that the reply must begin with one of them.

Adding up the log-probabilities of an option's tokens favours short options, and averaging them favours long ones,
whose later tokens are easy to predict. So the model is asked only at the forks, where options part ways, and its
probability is shared among the ways that are open there. Tokens that involve no decision cost nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import torch

Tokens = tuple[int, ...]
_END = -1


def forks(options: Sequence[Tokens]) -> dict[Tokens, list[int]]:
    """The beginnings after which options differ, each with the tokens that can come next."""
    ways: defaultdict[Tokens, set[int]] = defaultdict(set)
    for option in options:
        for position, token in enumerate((*option, _END)):
            ways[option[:position]].add(token)
    return {path: sorted(tokens) for path, tokens in ways.items() if len(tokens) > 1}


def log_chances(
    options: Sequence[Tokens], logits: Mapping[Tokens, torch.Tensor], ending_tokens: Callable[[], torch.Tensor]
) -> torch.Tensor:
    """Each option's log-probability, from the logits at each fork.

    Where one option is the start of another, the shorter is credited with the tokens that would end it there.
    """
    totals = torch.zeros(len(options))
    for path, tokens in forks(options).items():
        weights = logits[path][tokens]
        if _END in tokens:
            endings = ending_tokens()
            weights[tokens.index(_END)] = logits[path][endings[~torch.isin(endings, torch.tensor(tokens))]].logsumexp(0)
        shares = dict(zip(tokens, weights.log_softmax(0), strict=True))
        for index, option in enumerate(options):
            if option[: len(path)] == path:
                totals[index] += shares[(*option, _END)[len(path)]]
    return totals
