"""Computes DataFrames from loaded records by calling the core. This package reads no input."""
