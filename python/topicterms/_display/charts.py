"""Compound charts with `mark_*` methods. This module requires Altair, so it is imported lazily."""

from typing import Any

import altair

from topicterms._display.vega import DEFAULT_COLOUR


def _apply_mark(chart: Any, method_name: str, properties: dict[str, Any]) -> Any:
    if isinstance(chart, altair.Chart):
        return getattr(chart, method_name)(**properties)
    attribute = "hconcat" if isinstance(chart, altair.HConcatChart) else "concat"
    chart = chart.copy(deep=False)
    chart[attribute] = [_apply_mark(child, method_name, properties) for child in chart[attribute]]
    return chart


class SideBySide(altair.HConcatChart):
    """One chart for each measure. A `mark_*` method, such as `mark_bar`, applies to all of them."""

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("mark_") or not hasattr(altair.Chart, name):
            return super().__getattr__(name)  # type: ignore[no-untyped-call]
        return lambda **properties: _apply_mark(self, name, properties)


class LabeledBars(altair.LayerChart):
    """A layer of bars, followed by a layer of their labels."""

    def mark_bar(self, **properties: Any) -> "LabeledBars":
        """Return a copy whose bars have `properties`, as in `altair.Chart.mark_bar`."""
        bars, *other_layers = self.layer
        figure = self.copy(deep=False)
        figure.layer = [bars.mark_bar(**{"color": DEFAULT_COLOUR, **properties}), *other_layers]
        return figure
