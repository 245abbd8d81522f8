# The other seat of the debate.
model: hf/HuggingFaceTB/SmolLM2-1.7B-Instruct
name: SmolLM2-1.7B
temperature: 0.6
max_tokens: 24
