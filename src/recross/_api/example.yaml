# system: You are the assistant of a bank.   # a system prompt for the models under test
limit: 20          # a seeded random sample of the cases. Remove it for all: finished calls are not paid for again
# where: {language: en}
# repeats: 3
# seed: 0
# concurrency: 16  # calls in flight per model
# budget: 5        # the most that the run folder may spend, in US dollars
