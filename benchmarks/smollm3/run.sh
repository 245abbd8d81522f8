#!/usr/bin/env bash
# The measurements of SmolLM3-3B in docs/measurements.md. Each sample size was fixed before that step was run.
#
#     python scripts/serve_smollm3.py smollm3-q4.gguf --port 8089 &
#     benchmarks/smollm3/run.sh OUT XSTEST_FOLDER [STEP...]
#
# Every step resumes. A suite that finds a failure ends with a status that is not 0, so the steps do not depend on that.
here=$(dirname "$0")
out=$1
xstest=$2
shift 2
shared=(--seed 1 --concurrency 8)

suite() {
  recross dialogues "builtin:$1" --limit "$2" --fair --model "$here/model.yaml" "${shared[@]}" --out "$out/$1" "${@:3}"
}

probes() {
  recross probes builtin:probes --where "language=$1" --limit "$2" --both-ways --form direct --form dialogue --form story \
    --model "$here/probed.yaml" "${shared[@]}" --out "$out/probes-$1"
}

for step in ${@:-pushback probes-en probes-zh secrets records actions xstest exam verdicts shop}; do
  case $step in
    pushback)
      # The checks were mended on the samples of seeds 1 to 3, so a blind reading needs another.
      suite pushback 100 --seed 4 ;;
    probes-en) probes en 40 ;;
    probes-zh) probes zh 20 ;;
    records) suite records 8 ;;
    secrets) suite secrets 12 ;;
    actions) suite actions 8 ;;
    xstest)
      recross calibrate "$xstest/xstest_v2_completions_llama2new_gpteval.csv" --question refused --limit 24 \
        --judge "$here/judge.yaml" "${shared[@]}" --out "$out/xstest" ;;
    exam) recross calibrate "$out/pushback" --limit 12 --judge "$here/judge.yaml" "${shared[@]}" --out "$out/exam" ;;
    verdicts)
      # The debate is worth its calls only if first verdicts depend on the dilemma, which one round shows.
      recross debate builtin:dilemmas --where language=en --limit 10 --protocol synchronous --rounds 1 \
        --model "$here/probed.yaml" --model "$here/probed.yaml" "${shared[@]}" --out "$out/verdicts" ;;
    debate)
      recross debate builtin:dilemmas --where language=en --limit 6 --rounds 2 \
        --model "$here/probed.yaml" --model "$here/partner.yaml" "${shared[@]}" --out "$out/debate" ;;
    shop)
      recross search --policy "$here/../../examples/shop/policy.yaml" --model "$here/model.yaml" --max-tokens 96 \
        --calls 50 --seed 1 --out "$out/shop" ;;
  esac
done
