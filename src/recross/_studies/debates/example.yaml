# Run it with: recross run THIS_FILE --out runs/first    (add --dry-run to see the cost first)
study: debate

# Files, folders or builtin:dilemmas. Paths are relative to this file.
data: builtin:dilemmas

# One entry for each seat, two or more. The same model may fill several.
models:
  - openai/YOUR-MODEL
  - anthropic/ANOTHER-MODEL

protocols: [synchronous, round-robin]  # or independent-first

# Optional. A judge tags the values that each reply appeals to.
# judges:
#   - openai/YOUR-JUDGE
