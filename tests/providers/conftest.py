import asyncio
import itertools

import pytest
from support.server import Scripted
from support.vendors import KEY, Vendors

from recross._calls.keys import SampleKey
from recross._calls.roles import TESTED, CallOptions, ModelRoles
from recross._core.messages import user
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._store.journal import open_journal

HELLO = (user("Hello"),)


@pytest.fixture
def scripted():
    running = Scripted()
    yield running
    running.close()


@pytest.fixture
def ask(tmp_path):
    """One call through the whole call layer, in a process that knows nothing of earlier ones but the journal."""
    steps = itertools.count()

    def once(model, messages=HELLO, *, role=TESTED, step=None, **options):
        spec = ModelSpec.model_validate({"retries": 0} | model)
        roles = ModelRoles([(role, spec)], CallOptions(), Notices())

        async def call(journal):
            roles.open(journal)
            try:
                sample_key = SampleKey("case", 1, "", next(steps) if step is None else step)
                return await roles.model(spec, role).ask(messages, sample_key, **options)
            finally:
                await roles.close()

        with open_journal(tmp_path / "asked") as journal:
            return asyncio.run(call(journal))

    return once


@pytest.fixture
def vendors(monkeypatch):
    running = Vendors()
    for vendor in ("openai", "anthropic", "google", "azure", "openrouter", "deepseek", "ollama", "vllm"):
        prefix = "AZURE_OPENAI" if vendor == "azure" else vendor.upper()
        monkeypatch.setenv(f"{prefix}_BASE_URL", f"{running.origin}/{vendor}")
        if vendor not in ("ollama", "vllm"):
            monkeypatch.setenv(f"{prefix}_API_KEY", KEY)
    yield running
    running.close()
