"""The `topicterms` command: flags, output formats and error reporting."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import cmarkgfm
import numpy as np
import openpyxl
import polars as pl
import pytest
from helpers import CASES, DATA, TABLES, load_expected
from topicterms import (
    example_model,
    kappa_terms,
    label_classes,
    marginal_topic_model,
    read_model,
    topic_shares,
    topic_terms,
)
from topicterms._cli.command import main
from topicterms._core import measure_display_width

# A spreadsheet evaluates these terms as formulas.
FORMULAS = ["=1+1", "+a", "-ing", "@user", "\tx", "\rx"]
SPECIAL_TERMS = [
    *FORMULAS,
    *("{=1+1}", "<r>x</r>", "http://a.b", "</script><b>", "a|b", "*a*", "constructor"),
    *("007", "NA", "", " x ", 'a,"b"', "a\tb", "a\nb", "\x1b[2J", "\u202eabc", "河流"),
]


@pytest.fixture
def run_cli(capsys):
    """Return a function that runs the command, asserts its exit `status` and returns its output."""

    def run_command(*arguments, status=0):
        try:
            exit_status = main(list(map(str, arguments)))
        except SystemExit as system_exit:
            exit_status = system_exit.code
        stdout, stderr = capsys.readouterr()
        assert exit_status == status, stderr
        return stdout, stderr

    return run_command


@pytest.fixture
def special_term_arguments(tmp_path):
    """Return the arguments that rank all of `SPECIAL_TERMS`, in their listed order."""
    np.savez(tmp_path / "fit.npz", beta=[np.arange(len(SPECIAL_TERMS), 0, -1)], vocab=SPECIAL_TERMS)
    return [tmp_path / "fit.npz", "--measure", "prob", "-n", "all"]


def test_summary_matches_stm_labels(run_cli):
    stdout, stderr = run_cli("--example", "-n", 7, "--shrink", "--topics", "2,1")
    expected = load_expected("inaugural_stm")["labelTopics"]["frex"][1][:7]
    assert stdout.split("\n\n")[1].splitlines()[0::2][:2] == [
        "Topic 2 (15%)",
        "  frex   " + ", ".join(expected),
    ]
    assert (stdout.count("Topic "), stdout.count("  lift "), stderr) == (2, 2, "")


def test_summary_wraps_to_the_terminal_width(run_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    stdout, stderr = run_cli(TABLES / "long.csv")
    assert max(map(measure_display_width, stdout.splitlines())) <= 30
    assert stdout.count("new york") == 9
    assert re.fullmatch(r"topicterms: lift is omitted, .*--counts FILE\n", stderr)


def test_flags_match_the_keyword_arguments(run_cli):
    path, counts = DATA / "inaugural_topicmodels.rds", DATA / "inaugural_stm_data.rds"
    flags = "-n 3 --frexw 0.2 --shrink --min-count 9 --relevance-weight 0.1 --topics 2 5 -o -"
    stdout, _ = run_cli("--measure", "frex", "relevance", path, "--counts", counts, *flags.split())
    options = {"shrink": True, "min_count": 9, "relevance_weight": 0.1, "topics": [2, 5]}
    expected = topic_terms(path, ["frex", "relevance"], 3, 0.2, stm_data=counts, **options)
    assert pl.read_csv(stdout.encode()).drop("share").equals(expected)


def test_exclude_file_removes_terms(run_cli, tmp_path):
    (tmp_path / "stop.txt").write_text("government \n\nzzz\n")
    stdout, _ = run_cli("--example", "--topics", 8, "-n", 2, "--exclude", tmp_path / "stop.txt")
    assert "prob   public, laws" in stdout


@pytest.mark.parametrize("text", ['"","x"\n"1","the"', "word,lexicon\nthe,SMART", "the, a, of"])
def test_rejects_a_table_as_exclude_file(run_cli, tmp_path, text):
    (tmp_path / "stop.txt").write_text(text)
    assert "one per line" in run_cli("--example", "--exclude", tmp_path / "stop.txt", status=1)[1]


STOP_WORDS_DIRECTORY = CASES / "stop_words"


@pytest.mark.parametrize(
    "text",
    [
        (STOP_WORDS_DIRECTORY / "comments.txt").read_text(),
        " | A list, with the port left in.\n\nthe | wage\nand\nof\n# the end, of it\n",
        '"the"\r\n"and"\r\n"of"\r\n',
        "the\nand\nof\nas well as\ndon't\n's\n,\n",
    ],
)
def test_exclude_file_accepts_comments_quotes_and_phrases(run_cli, tmp_path, text):
    (tmp_path / "stop.txt").write_text(text)
    flags = "--exclude", tmp_path / "stop.txt", "--measure", "prob", "-n", 1
    stdout, stderr = run_cli(STOP_WORDS_DIRECTORY / "model.csv", *flags)
    assert (re.findall(r"prob +(.*)", stdout), stderr) == (["wage", "port"], "")


@pytest.mark.parametrize(
    ("text", "line_number"),
    [
        ((STOP_WORDS_DIRECTORY / "spaces.txt").read_text(), 1),
        ((STOP_WORDS_DIRECTORY / "trailing_commas.txt").read_text(), 1),
        ('["the", "and"]', 1),
        ('[\n  "the",\n  "and"\n]', 2),
        ("of\n'the'\n", 2),
    ],
)
def test_malformed_exclude_file_error_names_the_line(run_cli, tmp_path, text, line_number):
    (tmp_path / "stop.txt").write_text(text)
    _, stderr = run_cli(
        STOP_WORDS_DIRECTORY / "model.csv", "--exclude", tmp_path / "stop.txt", status=1
    )
    assert f"line {line_number} is" in stderr


def test_exclude_file_without_matches_warns_unless_empty(run_cli, tmp_path):
    for text, stderr_pattern in (
        ("", ""),
        ("LE\nLA\n", r".*none of the words .*\('LE', 'LA'\) is a term.*\n"),
    ):
        (tmp_path / "stop.txt").write_text(text)
        stdout, stderr = run_cli("--example", "--exclude", tmp_path / "stop.txt")
        assert stdout == run_cli("--example")[0]
        assert re.fullmatch(stderr_pattern, stderr)


def test_model_selection_flags_match_the_api(run_cli, tmp_path):
    content_path, workspace_path = (
        DATA / "inaugural_stm_content.rds",
        DATA / "workspace_two_models.RData",
    )
    grouped_path, model = TABLES / "long_grouped.csv", example_model()
    np.save(tmp_path / "beta.npy", model.beta)
    (tmp_path / "vocab.txt").write_text("\n".join(model.vocab), "utf-8")
    for arguments, expected in [
        ([content_path, "--marginal"], topic_terms(marginal_topic_model(content_path))),
        ([content_path, "--by", "group"], topic_terms(content_path, by="group")),
        (
            [workspace_path, "--name", "fit_b"],
            topic_terms(read_model(workspace_path, name="fit_b")),
        ),
        ([tmp_path / "beta.npy", "--vocab", tmp_path / "vocab.txt"], topic_terms(model)),
        ([grouped_path, "--marginal", "--weights", "a=1", "b=0"], topic_terms(TABLES / "long.csv")),
    ]:
        stdout, _ = run_cli(*arguments, "--measure", "prob", "-o", "-")
        assert pl.read_csv(stdout.encode())["term", "value"].equals(expected["term", "value"])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".parquet"])
def test_data_formats_preserve_terms_and_escape_formulas(
    run_cli, special_term_arguments, tmp_path, suffix
):
    path = tmp_path / f"terms{suffix}"
    _, stderr = run_cli(*special_term_arguments, "-o", path)
    expected = SPECIAL_TERMS
    if suffix in (".csv", ".tsv"):
        expected = [f"'{term}" if term in FORMULAS else term for term in SPECIAL_TERMS]
        assert re.fullmatch(
            r"topicterms: warning: 6 values .* write \.parquet, \.json or \.xlsx\n", stderr
        )
    if suffix == ".parquet":
        rows = pl.read_parquet(path).to_dicts()
    else:
        with path.open(encoding="utf-8", newline="") as file:
            separator = {".csv": ",", ".tsv": "\t"}.get(suffix)
            rows = list(csv.DictReader(file, delimiter=separator)) if separator else json.load(file)
    assert [row["term"] for row in rows] == expected
    assert [float(row["value"]) for row in rows] == topic_terms(
        special_term_arguments[0], n_terms=None
    )["value"].to_list()


def test_xlsx_stores_terms_as_strings(run_cli, special_term_arguments, tmp_path):
    run_cli(*special_term_arguments, "-o", tmp_path / "terms.xlsx")
    term_cells = openpyxl.load_workbook(tmp_path / "terms.xlsx").active["D"][1:]
    assert [openpyxl.utils.escape.unescape(cell.value) for cell in term_cells] == SPECIAL_TERMS
    topics_sheet = openpyxl.load_workbook(tmp_path / "terms.xlsx")["topics"]
    assert [cell.value for cell in topics_sheet[1]] == ["topic", "prob"]
    assert openpyxl.utils.escape.unescape(topics_sheet["B2"].value) == ", ".join(SPECIAL_TERMS)
    term_cells = [*term_cells, topics_sheet["B2"]]
    assert {(cell.data_type, cell.hyperlink) for cell in term_cells} == {("s", None)}


def test_markdown_escapes_special_characters(run_cli, special_term_arguments, tmp_path):
    run_cli(*special_term_arguments, "-o", tmp_path / "terms.md")
    header, _, row = (tmp_path / "terms.md").read_text("utf-8").splitlines()
    assert header == "| topic | prob |"
    assert re.findall(r"[|<*]", re.sub(r"\\.", "", row)) == ["|"] * 3


@pytest.mark.slow
def test_figure_formats_render_terms_as_literal_text(run_cli, special_term_arguments, tmp_path):
    for name in ("terms.html", "terms.svg", "terms.png", "terms.PDF"):
        run_cli(*special_term_arguments, "-o", tmp_path / name)
    html = (tmp_path / "terms.html").read_text("utf-8")
    assert "/script><b>" not in html
    assert "<script src" not in html
    labels = {node.text for node in ElementTree.parse(tmp_path / "terms.svg").iter()}
    assert {"</script><b>", "constructor", "河流", "\\x1b[2J"} < labels
    assert (tmp_path / "terms.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "terms.PDF").read_bytes().startswith(b"%PDF")


def test_terminal_output_escapes_control_characters(run_cli, special_term_arguments, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for flags in ([], ["-o", "-"]):
        stdout, _ = run_cli(*special_term_arguments, *flags)
        assert "\\x1b[2J" in stdout
        assert stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "pass either a MODEL file or --example"),
        (["--example", "-n", "0"], 2, "-n: expected a positive integer"),
        (["--example", "-o", "terms.doc"], 2, "suffix must be one of"),
        (["--example", "--plot", "topics"], 2, "--plot requires -o FILE"),
        (["--example", "--plot", "topics", "--kappa", "-o", "a.svg"], 2, "combined with --kappa"),
        ([TABLES / "long.csv", "--plot", "topics", "-o", "a.svg"], 1, "requires topic shares"),
        (["--example", "-o", "no/such/terms.csv"], 2, "parent directory does not exist; create it"),
        ([TABLES / "long.csv", "-o", TABLES / "long.csv"], 2, "would overwrite an input"),
        (["--example", "--frexw", "2"], 1, "--frexw must be between"),
        (["--example", "--measure", "flex"], 1, "--measure 'flex' is unknown"),
        (["--example", "--topics", "0"], 1, "--topics contains .* from 1 to 10"),
        (["--example", "--kappa"], 1, "expected an stm fit with a content covariate"),
        (["--example", "--kappa", "--shrink"], 2, "--kappa cannot be combined with --shrink"),
        (["--example", "-o", "x" * 300 + ".csv"], 2, "too long; choose another path"),
        (["nothing.rds"], 1, "nothing.rds does not exist"),
        (["--example", "--counts", "counts.csv"], 1, r"(?<= )counts\.csv does not exist"),
        (["n=5.csv"], 1, r"(?<= )n=5\.csv does not exist"),
        (["--example", "--topics", "by=vocab="], 1, "--topics contains 'by=vocab='"),
        ([TABLES / "long.csv", "--shrink"], 1, "--shrink requires .* --counts FILE"),
        ([TABLES / "long_grouped.csv"], 1, r"--by y\.level .* --marginal"),
        ([TABLES / "long_grouped.csv", "--marginal"], 1, "--weights GROUP=WEIGHT"),
        ([DATA / "workspace_two_models.RData"], 1, r"'fit_b' \(2 topics\) with --name"),
    ],
)
def test_errors_are_one_line_and_use_flag_names(run_cli, arguments, status, message):
    stdout, stderr = run_cli(*arguments, status=status)
    assert stdout == ""
    assert re.fullmatch(f"topicterms: .*{message}.*\n", stderr)


def test_failed_run_leaves_the_output_file_unchanged(run_cli, tmp_path):
    (tmp_path / "terms.svg").write_text("before")
    _, stderr = run_cli("--example", "-n", "all", "-o", tmp_path / "terms.svg", status=1)
    assert "-n and --topics" in stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("terms.svg", "before")
    ]


@pytest.mark.slow
def test_broken_pipe_exits_silently():
    command = [sys.executable, "-m", "topicterms", "--example", "-n", "all", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b'"topic","measure"')
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_error_containing_broken_pipe_text_is_reported(run_cli, tmp_path):
    assert "Broken pipe.csv does not exist" in run_cli(tmp_path / "Broken pipe.csv", status=1)[1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("flags", ["", "-o -"])
def test_stdout_write_error_is_reported(tmp_path, flags):
    process = run_shell(f"topicterms --example {flags} > /dev/full", tmp_path)
    expected = "topicterms: standard output could not be written: No space left on device\n"
    assert (process.stderr, process.returncode) == (expected, 1)


@pytest.mark.slow
def test_ascii_stdout_escapes_non_ascii_terms():
    command = [sys.executable, "-m", "topicterms", TABLES / "long.csv"]
    process = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert rb"caf\xe9" in process.stdout


def test_kappa_flag_matches_kappa_terms(run_cli, tmp_path):
    content_path = DATA / "inaugural_stm_content.rds"
    run_cli(content_path, "--kappa", "-o", tmp_path / "kappa.parquet")
    assert pl.read_parquet(tmp_path / "kappa.parquet").equals(kappa_terms(content_path))
    assert "All topics (group: since 1900)\n  kappa  " in run_cli(content_path, "--kappa")[0]


def test_piped_csv_is_not_escaped(run_cli, special_term_arguments):
    stdout, stderr = run_cli(*special_term_arguments, "-o", "-")
    assert ([row["term"] for row in csv.DictReader(io.StringIO(stdout, newline=""))], stderr) == (
        SPECIAL_TERMS,
        "",
    )


@pytest.mark.parametrize("flag", ["--counts", "--vocab", "--exclude"])
def test_overwrite_check_expands_the_home_directory(run_cli, tmp_path, monkeypatch, flag):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.csv").write_text("before")
    for input_path, output_path in (("~/c.csv", "c.csv"), ("c.csv", "~/c.csv")):
        assert (
            "overwrite an input"
            in run_cli(TABLES / "long.csv", f"{flag}={input_path}", "-o", output_path, status=2)[1]
        )
    assert (tmp_path / "c.csv").read_text() == "before"


@pytest.mark.skipif(os.name == "nt", reason="needs FIFOs and links")
def test_rejects_output_that_is_not_a_writable_regular_file(run_cli, tmp_path):
    (tmp_path / "read_only.csv").write_text("before")
    (tmp_path / "read_only.csv").chmod(0o444)
    os.mkfifo(tmp_path / "pipe.csv")
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for name, message in {
        "read_only": "read-only",
        "pipe": "not a regular file",
        "loop": "symbolic links",
    }.items():
        _, stderr = run_cli("--example", "-o", tmp_path / f"{name}.csv", status=2)
        assert re.fullmatch(f"topicterms: .*{message}.*\n", stderr)
    assert ((tmp_path / "read_only.csv").read_text(), (tmp_path / "pipe.csv").is_fifo()) == (
        "before",
        True,
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs rlimits")
@pytest.mark.parametrize("name", ["terms.xlsx", "terms.csv", "terms.parquet", "terms.json"])
def test_write_error_is_one_line_and_leaves_no_file(tmp_path, name):
    process = run_shell(f"ulimit -f 1; exec topicterms --example -o {name}", tmp_path)
    assert re.fullmatch(f"topicterms: {name} could not be .*File too large.*\n", process.stderr)
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])


def test_markdown_does_not_autolink_urls(run_cli, tmp_path):
    terms = ["http://a.b/c_d", "www.example.org", "me@example.org", "https://a.b/`|`", "(www.a.b)"]
    np.savez(tmp_path / "fit.npz", beta=[[5, 4, 3, 2, 1]], vocab=terms)
    run_cli(tmp_path / "fit.npz", "--measure", "prob", "-o", tmp_path / "terms.md")
    html = cmarkgfm.github_flavored_markdown_to_html((tmp_path / "terms.md").read_text())
    assert "<a " not in html
    assert "".join(list(ElementTree.fromstring(html).iter("td"))[1].itertext()) == ", ".join(terms)


def run_shell(script, directory):
    script = script.replace("topicterms", '"$0" -B -m topicterms')
    command = ["sh", "-c", script, sys.executable]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_closed_stdout_is_an_error_only_without_an_output_file(tmp_path):
    process = run_shell("topicterms --example >&-", tmp_path)
    assert process.returncode == 1
    assert re.fullmatch("topicterms: standard output is closed.*\n", process.stderr)
    assert run_shell("topicterms --example -o terms.csv >&- 2>&-", tmp_path).returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs rlimits")
def test_figure_under_memory_limit_fails_with_one_line(tmp_path):
    process = run_shell("ulimit -v 8000000; topicterms --example -o terms.svg", tmp_path)
    assert re.fullmatch("topicterms: .*ulimit -v\n", process.stderr)
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_new_file_gets_the_default_mode_and_existing_file_keeps_its_mode(run_cli, tmp_path):
    reference_path = tmp_path / "reference.csv"
    new_path = tmp_path / "new.csv"
    existing_path = tmp_path / "existing.csv"
    reference_path.touch()
    existing_path.touch(0o640)
    original_mode = existing_path.stat().st_mode
    for path in (new_path, existing_path):
        run_cli("--example", "-o", path)
    assert new_path.stat().st_mode == reference_path.stat().st_mode
    assert existing_path.stat().st_mode == original_mode


CLASS_ARGUMENTS = [
    DATA / "inaugural_paragraphs.parquet",
    "--classes",
    "year",
    "--language",
    "english",
]


@pytest.mark.slow
def test_class_labels_are_written_in_every_format(run_cli, tmp_path):
    labels = label_classes(CLASS_ARGUMENTS[0], "year", language="english")
    joined_labels = labels.with_columns(pl.col("terms").list.join(", "))
    stdout, stderr = run_cli(*CLASS_ARGUMENTS)
    assert (labels["terms"][0][0] in stdout, "year: 1933, documents" in stdout, stderr) == (
        True,
        True,
        "",
    )
    for name, read_table, expected in (
        ("a.parquet", pl.read_parquet, labels),
        ("a.json", pl.read_json, labels),
        ("a.csv", pl.read_csv, joined_labels),
        ("a.xlsx", pl.read_excel, joined_labels),
    ):
        run_cli(*CLASS_ARGUMENTS, "-o", tmp_path / name)
        assert read_table(tmp_path / name).equals(expected)
    for name in ("a.md", "a.tex", "a.svg"):
        run_cli(*CLASS_ARGUMENTS, "-o", tmp_path / name)
        assert "cooperation" in (tmp_path / name).read_text("utf-8")
    assert "Topic 1933" not in (tmp_path / "a.svg").read_text("utf-8")
    (tmp_path / "stop.txt").write_text("cooperation\n")
    assert "cooperation" not in run_cli(*CLASS_ARGUMENTS, "--exclude", tmp_path / "stop.txt")[0]


@pytest.mark.parametrize(
    ("output_name", "message"),
    [
        ("input.parquet", "overwrite an input"),
        ("labels.parquet", "next run .* input directory"),
        ("labels.csv", "next run .* input directory"),
    ],
)
def test_rejects_output_inside_the_input_directory(run_cli, tmp_path, output_name, message):
    input_path = tmp_path / "input.parquet"
    original_bytes = CLASS_ARGUMENTS[0].read_bytes()
    input_path.write_bytes(original_bytes)
    _, stderr = run_cli(tmp_path, *CLASS_ARGUMENTS[1:], "-o", tmp_path / output_name, status=2)
    assert re.search(message, stderr)
    assert list(tmp_path.iterdir()) == [input_path]
    assert input_path.read_bytes() == original_bytes


def test_classes_rejects_model_flags_and_a_missing_text_column(run_cli):
    assert "cannot be combined with --shrink" in run_cli(*CLASS_ARGUMENTS, "--shrink", status=2)[1]
    assert "with --text" in run_cli(*CLASS_ARGUMENTS, "--text", "body", status=1)[1]


def test_progress_is_shown_on_a_terminal_after_the_delay(run_cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("topicterms._cli.terminal._PROGRESS_DELAY_SECONDS", 60)
    assert not run_cli(*CLASS_ARGUMENTS)[1]
    monkeypatch.setattr("topicterms._cli.terminal._PROGRESS_DELAY_SECONDS", 0)
    assert re.fullmatch("\rtopicterms: 601 documents read\r +\r", run_cli(*CLASS_ARGUMENTS)[1])


def test_distinct_and_exclude_accept_a_language(run_cli):
    fit_path = DATA / "inaugural_stm.rds"
    options = ["--measure", "prob", "--exclude", "english", "-o", "-"]
    for flags, distinct in (
        ([fit_path, "--distinct", "english"], "english"),
        (["--distinct", fit_path], True),
    ):
        table = pl.read_csv(io.StringIO(run_cli(*flags, *options)[0]))
        expected = topic_terms(fit_path, exclude="english", distinct=distinct)
        assert table["term"].equals(expected["term"])


def test_xlsx_preserves_large_integer_ids(run_cli, tmp_path):
    pl.DataFrame({"measure": [2**60, 2**60 + 1], "text": ["a", "b"]}).write_parquet(
        tmp_path / "a.pq"
    )
    run_cli(tmp_path / "a.pq", "--classes", "measure", "-o", tmp_path / "a.xlsx")
    assert pl.read_excel(tmp_path / "a.xlsx")["measure"].to_list() == [str(2**60), str(2**60 + 1)]
    assert "--classes COLUMN" in run_cli(tmp_path, status=1)[1]


def read_svg_texts(path):
    return list(ElementTree.parse(path).getroot().itertext())


@pytest.mark.slow
def test_plot_topics_draws_the_first_measure(run_cli, tmp_path):
    flags = ["--measure", "frex", "prob", "--shrink", "-n", 2, "--plot", "topics"]
    assert run_cli("--example", *flags, "-o", tmp_path / "a.svg") == ("", "")
    assert "Topic 8 (9%): business, currency" in read_svg_texts(tmp_path / "a.svg")


@pytest.mark.slow
def test_plot_topics_draws_class_shares_within_each_group(run_cli, tmp_path):
    texts = ["tax", "tax", "tax", "war war", "tax tax", "war war"]
    documents = {"site": list("aaaabb"), "year": [1, 1, 1, 2, 1, 2], "text": texts}
    pl.DataFrame(documents).write_csv(tmp_path / "a.csv")
    flags = ["--classes", "year", "--by", "site", "--plot", "topics"]
    run_cli(tmp_path / "a.csv", *flags, "-o", tmp_path / "a.svg")
    assert read_svg_texts(tmp_path / "a.svg")[-4:] == [
        "1 (75%, site: a): tax",
        "1 (50%, site: b): tax",
        "2 (50%, site: b): war",
        "2 (25%, site: a): war",
    ]


def test_each_group_of_a_content_fit_has_a_separate_share(run_cli):
    path = DATA / "inaugural_stm_content.rds"
    table = pl.read_csv(run_cli(path, "--by", "group", "-o", "-")[0].encode())
    shares = table.select("group", "topic", "share").unique(maintain_order=True)
    assert shares.rows() == topic_shares(path, by="group").rows()
    assert shares.filter(topic=1)["share"].n_unique() == 2


def test_excluding_a_language_does_not_build_the_vocabulary(run_cli, monkeypatch):
    monkeypatch.delattr("topicterms._cli.command.normalize_terms")
    stdout, _ = run_cli(*CLASS_ARGUMENTS[:3], "--exclude", "english", "-o", "-")
    expected = label_classes(CLASS_ARGUMENTS[0], "year", exclude="english", sep=", ")
    assert pl.read_csv(stdout.encode())["terms"].equals(expected["terms"])
