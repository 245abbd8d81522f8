"""hf/…: a model from the Hugging Face hub or from a folder, run in this process."""

import asyncio
import hashlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._local.loading import require_local
from recross._local.worker import in_worker
from recross._providers.base import Provider
from recross._providers.reading import storable

if TYPE_CHECKING:
    from recross._local.chat.model import ChatModel

_MODEL_FILES = {".safetensors", ".bin", ".json", ".jinja"}
_SAMPLE_BYTES = 2**16
_SAMPLES_PER_FILE = 64


class HfProvider(Provider):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        require_local(spec.model)
        if spec.reasoning_effort or set(spec.extra or {}) - {"chat_template_kwargs"}:
            raise RecrossError(
                f"{spec.model}: a model run in-process takes temperature, top_p, max_tokens, dtype and "
                "extra.chat_template_kwargs. Remove reasoning_effort and any other field of extra."
            )
        self._folder = _folder_of(spec)
        self._model: ChatModel | None = None
        self._load_error: Exception | None = None
        self._calls: set[asyncio.Task[Reply]] = set()

    @cached_property
    def identity(self) -> str:
        # A folder is often overwritten by the next checkpoint, whose replies must not be taken from the journal.
        contents = f"@{_fingerprint(self._folder)}" if self._folder else ""
        return self.spec.model + contents + (f":{self.spec.dtype}" if self.spec.dtype else "")

    async def complete(self, request: Request) -> Reply:
        call = asyncio.create_task(self._answer(request))
        self._calls.add(call)
        try:
            await asyncio.wait([call])
            return Reply(Outcome.UNSENT, detail="the run was stopped") if call.cancelled() else call.result()
        finally:
            call.cancel()
            self._calls.discard(call)

    async def close(self) -> None:
        for call in self._calls:
            call.cancel()
        if self._model is not None:
            await self._model.idle()
        self._model = None

    async def _answer(self, request: Request) -> Reply:
        try:
            model = self._model or await in_worker(self._load)
            return storable(await model.reply(request), ())
        except RecrossError as error:
            return Reply(Outcome.FATAL, detail=f"{self.spec.model}: {error}")
        except Exception as error:
            advice = "If memory ran out, lower the concurrency or max_tokens, or set a smaller dtype."
            return Reply(Outcome.FATAL, detail=f"{self.spec.model} failed with {error!r}. {advice}")

    def _load(self) -> "ChatModel":
        """Runs on the worker thread, where calls queue up: the first one loads, and the rest share its result."""
        if self._load_error is not None:
            raise self._load_error
        if self._model is None:
            try:
                from recross._local.chat.model import ChatModel

                self._model = ChatModel(str(self._folder or self.spec.model_name), self.spec.dtype)
            except Exception as error:
                self._load_error = error
                raise
        return self._model


def _folder_of(spec: ModelSpec) -> Path | None:
    """The model's folder, or None for a name on the hub."""
    name, path = spec.model_name, Path(spec.model_name).expanduser()
    if (path / "config.json").is_file():
        return path
    if path.exists() or path.is_absolute() or name.startswith((".", "~")) or name.count("/") > 1:
        raise RecrossError(
            f"{spec.model}: there is no config.json in {path}. Give a folder written by save_pretrained, "
            "or a name on the Hugging Face hub, as in hf/HuggingFaceTB/SmolLM2-360M-Instruct."
        )
    return None


def _fingerprint(folder: Path) -> str:
    """A digest of evenly spaced samples of the model's files: reading gigabytes would slow down every replay."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            size = path.stat().st_size
            with path.open("rb") as file:
                for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES_PER_FILE)):
                    file.seek(offset)
                    digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]
