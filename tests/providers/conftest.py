import pytest
from support.vendors import KEY, Vendors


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
