# The same model as a judge. A judgment that is cut off is not read, so it has room for its reason.
model: openai/SmolLM3-3B
name: SmolLM3-3B
base_url: http://127.0.0.1:8089/v1
temperature: 0
max_tokens: 200
timeout: 1500
