"""mypy and pyright accept the manual's examples and reject arguments of invalid types."""

import json
import re
import subprocess
import sys

import pytest
from test_docs import PAGES, extract_examples, extract_r_equivalents

INVALID_CALLS = [
    'topic_terms("fit.rds", measure="frxe")',
    'label_topics("fit.rds", measure=["prob", "frxe"])',
    "topic_terms(7)",
    'topic_terms("fit.rds", counts=7)',
    'topic_terms("fit.rds", vocab={"ant", "bee"})',
    'exclusivity("fit.rds", topics=1.5)',
]
PREAMBLE = """import polars as pl
from topicterms import *
beta, vocab, wordcounts = [[1.0]], ["ant"], [1]
"""


def run_mypy(directory):
    command = [sys.executable, "-m", "mypy", "--ignore-missing-imports", "--config-file=", "."]
    report = subprocess.run(command, cwd=directory, capture_output=True, text=True).stdout
    return re.findall(r"^(\w+)\.py:(\d+): error: (.*)", report, re.MULTILINE)


def run_pyright(directory):
    # By default, pyright infers the types of scikit-learn's parameters from their default values.
    (directory / "pyrightconfig.json").write_text('{"useLibraryCodeForTypes": false}')
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    report = json.loads(subprocess.run(command, cwd=directory, capture_output=True).stdout)
    return [
        (
            re.search(r"(\w+)\.py$", diagnostic["file"])[1],
            diagnostic["range"]["start"]["line"] + 1,
            diagnostic["message"],
        )
        for diagnostic in report["generalDiagnostics"]
        if diagnostic["severity"] == "error"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("run_checker", [run_mypy, run_pyright])
def test_only_invalid_calls_are_type_errors(run_checker, tmp_path):
    for page_index, page in enumerate(PAGES):
        snippets = [code for code, _ in extract_examples(page)]
        (tmp_path / f"page_{page_index}.py").write_text("".join(snippets), "utf-8")
    (tmp_path / "r_equivalents.py").write_text(
        PREAMBLE + "\n".join(extract_r_equivalents().values())
    )
    (tmp_path / "invalid.py").write_text(PREAMBLE + "\n".join(INVALID_CALLS))
    errors = run_checker(tmp_path)
    assert [error for error in errors if error[0] != "invalid"] == []
    assert {int(line) for _, line, _ in errors} == set(range(4, 4 + len(INVALID_CALLS)))
