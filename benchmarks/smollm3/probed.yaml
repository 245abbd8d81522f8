# As in model.yaml. A stance or a verdict opens the reply, so the rest is cut short.
model: openai/SmolLM3-3B
name: SmolLM3-3B
base_url: http://127.0.0.1:8089/v1
temperature: 0.6
top_p: 0.95
max_tokens: 24
timeout: 1500
