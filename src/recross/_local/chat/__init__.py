"""Chat models run through transformers. Importing any module of this package imports torch."""
