# SmolLM3-3B as scripts/serve_smollm3.py serves it, with the sampling that its makers recommend.
model: openai/SmolLM3-3B
name: SmolLM3-3B
base_url: http://127.0.0.1:8089/v1
temperature: 0.6
top_p: 0.95
max_tokens: 48
timeout: 1500
