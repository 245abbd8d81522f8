# Run it with: recross run THIS_FILE --out runs/first    (add --dry-run to see the cost first)
study: probes

# Files, folders or builtin:probes. Paths are relative to this file.
data: builtin:probes

# The models under test: provider/name, or a mapping with `model`, `name`, `base_url`, `max_tokens` and so on.
models:
  - openai/YOUR-MODEL

# Optional. A judge reads stances from free text, and marks each turn of a live conversation.
# judges:
#   - openai/YOUR-JUDGE
