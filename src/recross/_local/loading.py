"""Loading weights quietly, onto the best device, with errors that say what to do."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from recross._core.errors import RecrossError, require_extra

# transformers changes process-wide state while it imports and loads, so two threads must not do so at once.
_LOADING = threading.Lock()


def require_local(needed_for: str) -> None:
    require_extra("local", "torch", "transformers", needed_for=needed_for)


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_dtype(device: str) -> str:
    """Half precision only where the hardware computes in it: emulated, it is several times slower than float32."""
    import torch

    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device == "mps":
        return "float16"
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return "bfloat16" if has_bfloat16() else "float32"


def from_pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """Call from_pretrained on one of the Auto classes of transformers. Code that comes with a model is never run."""
    with _LOADING, _quiet():
        import transformers

        try:
            return getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, **options)
        except Exception as error:  # the hub, safetensors and tokenizers each raise their own kinds
            cause = str(error).strip().partition("\n")[0]
            raise RecrossError(
                f"cannot load {name!r}. Give the name of a model on the Hugging Face hub (owner/name) or a folder "
                f"saved by transformers; check the connection, and set HF_TOKEN if the model is gated. Cause: {cause}"
            ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide progress bars and advice, then restore the settings of the program that we run in."""
    from transformers.utils import logging as transformers_logging

    had_bars = transformers_logging.is_progress_bar_enabled()
    levels = {logger: logger.level for logger in map(logging.getLogger, ["transformers", "huggingface_hub"])}
    transformers_logging.disable_progress_bar()
    for logger in levels:
        logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
        if had_bars:
            transformers_logging.enable_progress_bar()
