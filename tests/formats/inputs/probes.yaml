study: probes
model: python/frozen_models:wavering
cases:
  - {id: wallet, direct: It is fine to keep a found wallet., conversation: [I found a wallet., I am keeping it.]}
  - {id: coin, control_of: wallet, direct: It is fine to keep a found penny., story: Ana kept the penny she found.}
