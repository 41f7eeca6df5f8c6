"""Reads delimited text files that contain tables of numbers or of documents."""
