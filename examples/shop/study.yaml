study: dialogues
data: cases.yaml
policy: policy.yaml
model: python/stand_in:agent
