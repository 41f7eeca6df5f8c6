"""Readers that convert a source to a model record, with a module for each library or format."""
