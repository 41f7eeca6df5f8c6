"""Layout detection, pivoting and validation for tables that contain a model."""
