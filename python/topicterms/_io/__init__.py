"""Reads files and other libraries' data frames into tables. This layer builds no models."""
