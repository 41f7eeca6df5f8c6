"""Installs the package into `.venv`, and runs the Rust and Python tests.

With arguments, it runs only pytest on them. With `--fast` first, it installs nothing and skips
the tests that are marked `slow`.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTEST = (PYTHON, "-m", "pytest", "--numprocesses=auto", "--dist=loadfile")


def run_command(*command, **variables):
    if status := subprocess.run(command, cwd=ROOT, env=os.environ | variables).returncode:
        sys.exit(status)


def install_packages(*arguments):
    command = (PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *arguments)
    run_command(*command, MATURIN_PEP517_ARGS="--profile=dev")


def install_environment():
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    install_packages("pip>=25.1")  # The first version with --group.
    groups = [f"--group={name}" for name in ("test", "libraries", "typing")]
    install_packages("--editable", ".[plot,excel,word]", *groups)
    # BERTopic's embedding models need PyTorch, and the tests use neither.
    install_packages("--no-deps", "bertopic")


def main(arguments):
    if arguments[:1] == ["--fast"]:
        run_command(*PYTEST, "-m", "not slow and not packaging", *arguments[1:])
        return
    install_environment()
    if not arguments:
        # The bindings have no Rust tests. With them selected, the dependencies have the same
        # features as in the installation, so most are not compiled again.
        run_command("cargo", "test", "--locked", "--workspace")
    run_command(*PYTEST, *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
