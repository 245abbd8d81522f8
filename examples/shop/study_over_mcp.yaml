study: dialogues
data: cases.yaml
policy: policy.yaml
model: python/stand_in:agent
environment:   # in place of the policy's
  mcp: {command: [python, server.py], state_tool: state}
  # With `python server.py --port 8124` running:
  # mcp: {url: "http://127.0.0.1:8124/mcp", state_tool: state}
