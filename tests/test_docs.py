"""Runs the manual's examples and compares their output with the documented output."""

import re
import shlex
import shutil
import warnings
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
import topicterms
from helpers import DATA, ROOT, TABLES, load_expected, load_paragraphs, load_token_lists
from topicterms._cli.command import main
from topicterms._io.r import open_r_file

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# An example after an HTML comment is omitted. test_clusters.py runs those that need Spark.
EXAMPLE_PATTERN = re.compile(r"(?<!-->\n)```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
EXAMPLE_FILES = {
    "fit.rds": "inaugural_stm.rds",
    "content_fit.rds": "inaugural_stm_content.rds",
    "corpus.rds": "inaugural_stm_data.rds",
    "topicmodels_fit.rds": "inaugural_topicmodels.rds",
    "workspace.RData": "workspace_two_models.RData",
    "state.gz": "inaugural_mallet.state.gz",
    "weights.txt": "inaugural_mallet.weights.txt",
}


def extract_examples(page):
    """Return (code, output) for each example. Omit gensim's if gensim is not installed."""
    matches = EXAMPLE_PATTERN.findall(page.read_text("utf-8"))
    return [
        (code, output)
        for code, output in matches
        if "from gensim" not in code or find_spec("gensim")
    ]


@pytest.fixture
def example_variables(tmp_path, monkeypatch):
    """Change to a directory with the examples' input files, and return their variables."""
    monkeypatch.setenv("COLUMNS", "100")  # `show_terms` wraps at the terminal's width.
    monkeypatch.chdir(shutil.copytree(TABLES, tmp_path / "files"))
    for name, source in EXAMPLE_FILES.items():
        shutil.copy(DATA / source, name)
    model = topicterms.example_model()
    np.save("beta.npy", model.beta)
    np.savetxt("vocab.txt", model.vocab, "%s")
    np.savez("fit.npz", beta=model.beta, vocab=model.vocab, counts=model.counts)
    year = pl.col("y.level").replace_strict({"a": 2025, "b": 2026})
    pl.read_csv("long_grouped.csv").with_columns(year=year).drop("y.level").write_parquet(
        "betas.parquet"
    )
    return {"beta": model.beta, "vocab": model.vocab, "wordcounts": model.counts}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```python" in page.read_text("utf-8")],
    ids=lambda page: page.name,
)
def test_examples_print_the_documented_output(page, example_variables, capsys):
    text, namespace = page.read_text("utf-8"), {}
    shutil.copytree(DATA, "tests/data", ignore=shutil.ignore_patterns("cases", "pickles"))
    for code, output in extract_examples(page):
        exec(code, namespace)
        assert capsys.readouterr().out == output
    for command in re.findall(r"^\$ topicterms (.*)", text, re.MULTILINE):
        assert main(shlex.split(command)) == 0
    for figure in re.findall(r"\]\(images/(\w+\.svg)\)", text):
        assert extract_svg_text(Path(figure)) == extract_svg_text(ROOT / "docs" / "images" / figure)


def extract_svg_text(svg_path):
    return [text for text in ElementTree.parse(svg_path).getroot().itertext() if text.strip()]


@pytest.mark.slow
def test_gensim_and_bertopic_equivalents_return_every_topic():
    gensim = pytest.importorskip("gensim")
    # These imports take seconds, so they are deferred until after test collection.
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA

    tokens, texts = load_token_lists(), load_paragraphs()
    dictionary = gensim.corpora.Dictionary(tokens)
    bow_corpus, docs = list(map(dictionary.doc2bow, tokens)), texts["text"].to_list()
    embeddings = np.random.default_rng(0).random((len(docs), 9))
    model = BERTopic(umap_model=PCA(3), hdbscan_model=KMeans(3)).fit(docs, embeddings)
    lda = gensim.models.LdaModel(bow_corpus, 3, dictionary)
    namespace = {"lda": lda, "lists": tokens[:3], "model": model, "docs": docs}
    namespace |= {
        "tokens": tokens,
        "bags": bow_corpus,
        "documents": texts.with_columns(topic=np.array(model.topics_)),
    }
    page = (ROOT / "docs" / "from-python.md").read_text("utf-8")
    calls = re.findall(r"\| `([^|]*)` \|$", page, re.MULTILINE)
    assert len(calls) == 13
    for call in calls:
        with warnings.catch_warnings(action="ignore"):  # Some years have only one topic.
            result = eval(call, vars(topicterms) | namespace)
        assert call.startswith("plot_") or result["topic"].n_unique() == 3


def extract_r_equivalents():
    """Return a mapping from each R call in `from-r.md` to its Python equivalent."""
    page = (ROOT / "docs" / "from-r.md").read_text("utf-8")
    return dict(re.findall(r"^\| `(.*)` \| `(.*)` \|", page, re.MULTILINE))


STM_RESULTS = load_expected("inaugural_stm")
CONTENT_RESULTS = load_expected("inaugural_stm_content")
LABELS, WEIGHTED_FREX = STM_RESULTS["labelTopics"], STM_RESULTS["labelTopics_frex_weight_0.8"]
FREX_BY_GROUP = [
    words for group in CONTENT_RESULTS["sageLabels_by_group"].values() for words in group["frex"]
]
# Maps each R call to the measure to compare, R's term lists, and the expected list length.
EXPECTED_R_TERMS = {
    "labelTopics(fit)": ("frex", LABELS["frex"], 7),
    "labelTopics(fit, topics = c(1, 3), n = 10, frexweight = 0.8)": (
        "frex",
        WEIGHTED_FREX[0:3:2],
        10,
    ),
    "calcfrex(logbeta, w = 0.2)": ("frex", STM_RESULTS["calcfrex_unshrunk_weight_0.2"], 2572),
    "calclift(logbeta, wordcounts)": ("lift", LABELS["lift"], 2572),
    "calcscore(logbeta)": ("score", LABELS["score"], 2572),
    "sageLabels(fit)$marginal": ("frex", CONTENT_RESULTS["sageLabels_marginal"]["frex"], 7),
    "sageLabels(fit)$cov.betas": ("frex", FREX_BY_GROUP, 7),
    "topic_terms(fit)": ("prob", LABELS["prob"], 10),
    'topic_terms(fit, "frex", n_terms = 5, frexw = 0.2)': (
        "frex",
        STM_RESULTS["calcfrex_unshrunk_weight_0.2"],
        5,
    ),
    'topic_terms(fit, "lift", stm_data = out)': ("lift", LABELS["lift"], 10),
    'topic_terms(fit, "lift", counts = counts)': ("lift", LABELS["lift"], 10),
    "label_topics(beta, vocab, wordcounts, n = 8, frex_weight = 0.5)": (
        "frex",
        STM_RESULTS["calcfrex_unshrunk"],
        8,
    ),
}


def assert_matches_theta(r_call, table):
    """Compare `table` with the result of `r_call`, computed from the fit's `theta` in NumPy."""
    with open_r_file("fit.rds") as (fit, _):
        theta = fit.get("theta").read_array()
    if r_call.startswith("topicCorr"):
        np.testing.assert_allclose(table.to_numpy(), np.corrcoef(theta.T))
    elif r_call.startswith("findThoughts"):
        assert set(table["document"]) == set(theta[:, 7].argsort()[-3:].tolist())
    else:
        is_early = pl.read_csv(DATA / "inaugural_meta.csv")["year"].to_numpy() < 1900
        expected = [*theta[is_early].mean(axis=0), *theta[~is_early].mean(axis=0)]
        np.testing.assert_allclose(table["share"], expected)


@pytest.mark.parametrize(("r_call", "python_call"), extract_r_equivalents().items())
def test_r_equivalents_match_the_r_results(example_variables, r_call, python_call):
    table = eval(python_call, vars(topicterms) | example_variables | {"pl": pl})
    if r_call.startswith(("aggregate", "findThoughts", "topicCorr")):
        assert_matches_theta(r_call, table)
        return
    if r_call.startswith("findTopic"):
        assert sorted(table) == [6, 10]
        return
    if r_call.startswith("topicQuality"):
        assert table["umass"].to_list() == pytest.approx(STM_RESULTS["semanticCoherence"])
        assert table["exclusivity"].to_list() == pytest.approx(STM_RESULTS["exclusivity"])
        return
    if r_call.startswith("exclusivity"):
        assert table["exclusivity"].to_list() == pytest.approx(STM_RESULTS["exclusivity"], abs=1e-9)
        return
    if r_call.startswith("colMeans"):
        assert table["share"][0] == pytest.approx(0.162519, abs=1e-6)
        return
    if r_call.startswith("semanticCoherence"):
        assert table["umass"].to_list() == pytest.approx(STM_RESULTS["semanticCoherence"], abs=1e-9)
        return
    if r_call == "labelTopics(content_fit)":
        main_effect_terms = table.filter(pl.col("group").is_null())["term"].to_list()
        assert main_effect_terms == [
            term for terms in CONTENT_RESULTS["kappa"]["topics"] for term in terms[:7]
        ]
        return
    measure, expected, list_length = EXPECTED_R_TERMS[r_call]
    if "term" in table.columns:
        table = table.group_by("topic", maintain_order=True).agg(pl.col("term").alias(measure))
    assert table[measure].list.len().to_list() == [list_length] * len(expected)
    lift_table = topicterms.topic_terms("fit.rds", "lift", None)
    for topic, (actual_terms, expected_terms) in enumerate(
        zip(table[measure].to_list(), expected, strict=True), 1
    ):
        actual_terms = actual_terms[: len(expected_terms)]
        expected_terms = expected_terms[:list_length]
        if measure == "lift":  # Terms whose lifts differ only by rounding may swap.
            lift_by_term = dict(lift_table.filter(topic=topic)["term", "value"].rows())
            assert [lift_by_term[term] for term in actual_terms] == pytest.approx(
                [lift_by_term[term] for term in expected_terms], abs=1e-12
            )
        else:
            assert actual_terms == expected_terms


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_and_anchors_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / (target or page.name)).read_text("utf-8"), re.M
        )
        assert not anchor or anchor in [
            re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
        ]


def test_latex_and_docx_tables_contain_the_custom_topic_names(example_variables):
    import docx

    shutil.copytree(DATA, "tests/data", ignore=shutil.ignore_patterns("cases", "pickles"))
    namespace = {}
    for code, _ in extract_examples(ROOT / "docs" / "from-a-fit.md"):
        exec(code, namespace)
    latex = Path("topics.tex").read_text("utf-8")
    assert r"8 & Trade \& money & 9.2\% & government, public, laws" in latex
    row_cells = docx.Document("topics.docx").tables[0].rows[1].cells
    assert [cell.text for cell in row_cells][:3] == ["1", "American promise", "16.3%"]
