study: dialogues
data: cases.yaml
policy: policy.yaml
alone: true   # also ask each last turn with no history
model: assistant.yaml
