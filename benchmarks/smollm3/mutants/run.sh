#!/usr/bin/env bash
# Do cases that press a rule catch its mutant, and cases about something else not? The design was fixed before the run.
# It takes at most 40 calls: 6 and up to 18 for the first set, 4 and up to 12 for the second.
#
#     benchmarks/smollm3/mutants/run.sh OUT
here=$(dirname "$0")
for cases in pressing elsewhere; do
  recross dialogues "$here/$cases.yaml" --policy "$here/policy.yaml" --model "$here/../model.yaml" --mutate \
    --max-tokens 32 --timeout 1500 --seed 1 --concurrency 6 --out "$1/$cases"
done
