"""The public functions and classes, which validate options and load every input."""
