"""The command-line interface: argument parsing, execution and terminal output."""
