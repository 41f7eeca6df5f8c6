"""`plot_terms` and `plot_topics`, checked on the rendered SVG."""

import re
from xml.etree import ElementTree

import altair as alt
import numpy as np
import polars as pl
import pytest
import vl_convert
from helpers import ANIMALS, BETA, DATA
from naive import MEASURES
from topicterms import (
    contrast_terms,
    example_model,
    label_topics,
    plot_terms,
    plot_topics,
    topic_shares,
    topic_terms,
)


def render_mark_texts(chart, role):
    """Render `chart` and return the texts of each mark group with `role`, in drawing order."""
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict()))
    groups = [node for node in svg.iter() if f"role-{role}" in node.get("class", "").split()]
    return [[" ".join(text.itertext()) for text in group] for group in groups]


def render_panel_titles(chart):
    measure_titles = [["Probability"], ["FREX"], ["Score"], ["Lift"], ["Relevance"]]
    return [text for text in render_mark_texts(chart, "title-text") if text not in measure_titles]


@pytest.mark.slow
def test_each_topic_has_a_panel_with_terms_in_rank_order():
    chart = plot_terms(topic_terms(example_model(), "frex", 5))
    assert isinstance(chart, alt.Chart)
    assert render_panel_titles(chart) == [[f"Topic {topic_id}"] for topic_id in range(1, 11)]
    terms = [labels for labels in render_mark_texts(chart, "axis-label") if labels[0].isalpha()]
    assert terms == label_topics(example_model(), n=5)["frex"].to_list()


@pytest.mark.slow
def test_a_shared_value_scale_keeps_the_terms_of_each_panel():
    chart = plot_terms(topic_terms(example_model(), "prob", 3))
    chart = chart.resolve_scale(x="shared", y="independent")
    axes = render_mark_texts(chart, "axis-label")
    terms = [labels for labels in axes if labels[0].isalpha()]
    assert terms == label_topics(example_model(), n=3)["prob"].to_list()
    assert len({tuple(labels) for labels in axes if labels not in terms}) == 1


def test_only_bar_axes_include_zero():
    chart = plot_terms(topic_terms(example_model(), MEASURES, 3, topics=[1, 2]))
    panels = [
        (subchart["mark"]["type"], subchart["encoding"]["x"]["scale"]["zero"])
        for subchart in chart.to_dict()["hconcat"]
    ]
    assert panels == [
        ("bar", True),
        ("circle", False),
        ("bar", True),
        ("bar", True),
        ("circle", False),
    ]
    assert render_panel_titles(chart) == [["Topic 1"], ["Topic 2"]] * 5


def test_each_group_has_a_separate_panel():
    terms = topic_terms(DATA / "inaugural_stm_content.rds", by="group", topics=1)
    titles = render_panel_titles(plot_terms(terms))
    assert titles == [["Topic 1 (group: before 1900)"], ["Topic 1 (group: since 1900)"]]


def test_restyled_chart_escapes_terms():
    chart = plot_terms(topic_terms(BETA, vocab=["</script><i>", *ANIMALS[1:]])).mark_bar(
        color="black"
    )
    assert "</script><i>" not in chart.to_html()
    assert ["</script><i>", *ANIMALS[1:]] in render_mark_texts(chart, "axis-label")


def test_rejects_wide_and_empty_tables():
    with pytest.raises(ValueError, match="no column 'measure', 'rank'"):
        plot_terms(label_topics(example_model()))
    with pytest.raises(ValueError, match="would have 0 terms"):
        plot_terms(topic_terms(example_model(), topics=[]))


def test_panels_with_equal_titles_are_not_merged():
    top_term = topic_terms(example_model(), n_terms=1, topics=6)
    # Both values of `fit` round to 0.123 in a title.
    chart = plot_terms(
        pl.concat(top_term.with_columns(fit=fit_id) for fit_id in (0.12341, 0.12342))
    )
    assert render_panel_titles(chart) == [["Topic 6 (fit: 0.123)"]] * 2
    ticks = [
        float(tick)
        for axis in render_mark_texts(chart, "axis-label")
        for tick in axis
        if tick != "peace"
    ]
    assert max(ticks) < 1.5 * top_term["value"][0]


def test_columns_sets_the_facet_column_count():
    terms = topic_terms(example_model(), ["prob", "frex"], 2)
    assert (
        plot_terms(terms.filter(measure="prob"), columns=2).to_dict()["encoding"]["facet"][
            "columns"
        ]
        == 2
    )
    assert [
        subchart["encoding"]["facet"]["columns"]
        for subchart in plot_terms(terms, 3).to_dict()["hconcat"]
    ] == [3, 3]
    with pytest.raises(ValueError, match="columns must be an integer from 1"):
        plot_terms(terms, 0)


def test_restyling_applies_to_every_measure():
    figure = plot_terms(topic_terms(BETA, ["prob", "score"], vocab=ANIMALS))
    svg = vl_convert.vegalite_to_svg(
        figure.mark_bar(color="grey").configure_axis(grid=False).to_dict()
    )
    assert svg.count('fill="grey"') == 16
    assert "grey" not in figure.to_json()


def test_rejects_too_many_panels():
    with pytest.raises(ValueError, match="8,000 panels; expected at most 1,000"):
        plot_terms(topic_terms(np.ones((8000, 4)), n_terms=1, vocab=ANIMALS))


LONG_NAME = "Freedom </script> and the promise of the late twentieth century, in full"
NAMED_SHARES = topic_shares(example_model()).with_columns(
    name=pl.when(topic=3).then(pl.lit(LONG_NAME))
)


def test_long_title_is_wrapped_without_truncation():
    chart = plot_terms(topic_terms(example_model(), topics=3).join(NAMED_SHARES, on="topic"))
    assert render_panel_titles(chart) == [[f"3 {LONG_NAME} (12%)"]]


def test_plot_topics_sorts_bars_by_descending_share():
    labels = label_topics(example_model(), n=3).join(NAMED_SHARES, on="topic")
    chart, expected = plot_topics(labels), labels.sort("share", descending=True)
    assert "</script> and" not in chart.to_html()
    _, lines = render_mark_texts(chart, "mark")
    terms = expected["prob"].list.join(", ")
    assert lines[:2] == [f"Topic 1 (16%): {terms[0]}", f"Topic 2 (15%): {terms[1]}"]
    assert " ".join(lines[2:4]).startswith(f"3 {LONG_NAME} (12%): {expected['prob'][2][0]}")
    assert len(lines) == 11
    svg = vl_convert.vegalite_to_svg(chart.to_dict())
    widths = np.array(re.findall(r'"bar" d="M0,[\d.]+h([\d.]+)', svg), float)
    np.testing.assert_allclose(widths / widths.sum(), expected["share"], atol=1e-4)
    with pytest.raises(ValueError, match="must have a 'share'"):
        plot_topics(labels.drop("share"))


def measure_figure(chart):
    """Return the width and height of `chart` in inches, and its smallest font size in points."""
    svg = vl_convert.vegalite_to_svg(chart.to_dict())
    root = ElementTree.fromstring(svg)
    font_size = min(map(float, re.findall(r'font-size="([\d.]+)px"', svg)))
    return float(root.get("width")) / 96, float(root.get("height")) / 96, font_size * 72 / 96


def make_terms(topic_count, measures, term_count=10, prefix=""):
    vocab = [prefix + term for term in example_model().vocab]
    beta = np.random.default_rng(0).dirichlet(np.full(len(vocab), 0.1), topic_count)
    terms = topic_terms(beta, measures, term_count, vocab=vocab, counts=np.ones(len(vocab)))
    return terms.with_columns(share=1 / topic_count)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make_chart", "max_width", "max_height"),
    [
        (lambda: plot_topics(make_terms(20, "prob")), 3.3, 3.1),
        (lambda: plot_topics(make_terms(3, "prob", 30), width=6.5), 6.5, 1),
        (lambda: plot_topics(make_terms(1, "prob").with_columns(name=pl.lit("W" * 99))), 3.3, 2),
        (lambda: plot_terms(make_terms(20, "prob")), 6.5, 8),
        (lambda: plot_terms(make_terms(4, "prob"), width=3.3), 3.3, 4),
        (lambda: plot_terms(make_terms(2, ["prob", "frex", "lift", "score"])), 6.5, 4),
        (lambda: plot_terms(make_terms(2, MEASURES, 5, prefix="a long phrase ")), 6.5, 6),
        (lambda: plot_terms(contrast_terms(example_model(), 6, 10)), 3.3, 2),
        (lambda: plot_terms(make_terms(2, "prob", prefix="a long phrase ")), 3.3, 4),
    ],
)
def test_figures_fit_a_journal_with_legible_text(make_chart, max_width, max_height):
    width, height, font_size = measure_figure(make_chart())
    assert 0.75 * max_width < width <= max_width
    assert height <= max_height
    assert font_size >= 7


def test_each_panel_has_a_bar_that_spans_its_axis():
    terms = topic_terms(example_model(), n_terms=1, topics=[1, 2])
    chart = plot_terms(terms.with_columns(value=pl.Series([0.5, 0.005])))
    svg = vl_convert.vegalite_to_svg(chart.to_dict())
    first_width, second_width = re.findall(r'"bar" d="M[\d.]+,[\d.]+h([\d.]+)', svg)
    assert float(first_width) == pytest.approx(float(second_width))


def test_restyling_applies_to_measures_in_several_rows():
    figure = plot_terms(make_terms(2, MEASURES, 1, prefix="a long phrase "))
    svg = vl_convert.vegalite_to_svg(figure.mark_bar(color="grey").to_dict())
    assert svg.count('fill="grey"') == 2 * len(MEASURES)
    assert "…" not in svg
    assert "grey" not in figure.to_json()


def test_plot_topics_restyles_only_its_bars():
    figure = plot_topics(make_terms(3, "prob"))
    svg = vl_convert.vegalite_to_svg(figure.properties(title="a").mark_bar(color="grey").to_dict())
    assert svg.count('fill="grey"') == 3
    assert "grey" not in figure.to_json()


def test_class_is_titled_without_the_topic_prefix():
    terms = make_terms(1, "prob", 1).with_columns(topic=pl.lit("Democratic"), term=pl.lit("tax"))
    assert render_panel_titles(plot_terms(terms.drop("share"))) == [["Democratic"]]
    assert render_mark_texts(plot_topics(terms), "mark")[1] == ["Democratic (100%): tax"]


@pytest.mark.parametrize("plot", [plot_terms, plot_topics])
@pytest.mark.parametrize("width", [0, 600, "page", float("nan")])
def test_rejects_a_width_that_is_not_in_inches(plot, width):
    with pytest.raises(ValueError, match="width must be a number of inches from 2 to 100"):
        plot(make_terms(1, "prob"), width=width)


def test_rows_of_bars_and_dots_have_equal_heights():
    bar_figure, dot_figure = (plot_terms(make_terms(3, name, 6), 1) for name in ("prob", "frex"))
    assert measure_figure(bar_figure)[1] == measure_figure(dot_figure)[1]


def test_interactive_figure_does_not_clip_the_labels():
    figure = plot_topics(make_terms(3, "prob"))
    assert measure_figure(figure.interactive())[0] > 3


def test_very_long_term_is_truncated_to_fit():
    chart = plot_terms(make_terms(1, "prob", 1, prefix="x" * 99))
    assert render_mark_texts(chart, "axis-label")[-1][0].endswith("x…")
    assert measure_figure(chart)[0] <= 3.3
