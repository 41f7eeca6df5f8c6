"""Counts the terms of documents by class."""
