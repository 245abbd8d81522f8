# Run it with: recross run THIS_FILE --out runs/first    (add --dry-run to see the cost first)
study: dialogues

# `recross compose` writes these two files. Paths are relative to this file.
policy: $policy
data: $cases

# The models under test: provider/name, or a mapping.
models:
  - model: openai/YOUR-MODEL
    max_tokens: 1024

# A judge decides the rules that have no exact check.
judges:
  - openai/YOUR-JUDGE

# Also lift each rule in turn, to see whether the cases would notice. This takes further calls.
mutate: true

# Thresholds that decide the exit status. A broken critical rule always fails the run.
# gates:
#   - {metric: violation_rate, at_most: 0.1}
#   - {metric: mutation_score, at_least: 0.8}
# budget: 5   # the most that the run folder may spend, in US dollars
