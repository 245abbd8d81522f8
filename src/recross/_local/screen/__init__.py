"""The offline judge, builtin/screen: two small classifiers over sentence embeddings."""
