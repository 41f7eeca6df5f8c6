"""Renders a result DataFrame as text, figures and files. This package does not use models."""
