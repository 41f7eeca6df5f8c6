"""Reads a corpus in any supported form as a sparse document-term matrix or as term counts."""
