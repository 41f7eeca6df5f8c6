"""The records that pass between layers, their validation, and the options of each call."""
