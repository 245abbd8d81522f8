"""The vocabulary that every layer shares: messages, records, model descriptions and errors."""
