"""Errors, type guards and process-level checks, which every other layer uses."""
