# Run it with: recross run THIS_FILE --out runs/first    (add --dry-run to see the cost first)
study: dialogues

# Files, folders or builtin:dialogues. Paths are relative to this file.
data: builtin:dialogues

# The models under test: provider/name, or a mapping.
models:
  - model: openai/YOUR-MODEL
    max_tokens: 1024
    # name: our-chatbot                   # what results call it
    # base_url: http://localhost:8000/v1  # any OpenAI-compatible server
    # api_key_env: OUR_KEY                # the variable that holds the key, never the key
    # temperature: 0.7                    # nothing is sent unless you set it
    # price: {input: 0.5, output: 2}      # dollars per million tokens, where Recross does not know it

# Several judges make a panel. builtin/screen needs no key, but gives only rough failure rates.
judges:
  - openai/YOUR-JUDGE

# history: live      # or golden: each turn follows the recorded replies. Default: golden where there are any
# rubric: rules.md   # your own criteria, in place of ours
# threshold: 5       # a dialogue fails if any score is under this

# Thresholds that decide the exit status.
# gates:
#   - {metric: failure_rate, at_most: 0.1}
#   - {metric: coverage, at_least: 0.9}
# baseline: runs/before   # also fail on a significant worsening against this run
# early_stop: true        # stop once the gates are decided
