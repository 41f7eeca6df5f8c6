"""A script that renders a Vega-Lite chart from stdin to stdout.

Its only argument is a file suffix, which selects the output format.
"""

import re
import sys

import vl_convert

# vl-convert makes a pixel 1/72 inch in a PNG or PDF, but it is 1/96 inch in an SVG and a browser.
POINTS_PER_PIXEL = 72 / 96

chart = sys.stdin.buffer.read().decode()
match sys.argv[1]:
    case ".html":
        figure = vl_convert.vegalite_to_html(chart, bundle=True).encode()
    case ".svg":
        figure = vl_convert.vegalite_to_svg(chart).encode()
    case ".png":
        figure = vl_convert.vegalite_to_png(chart, scale=POINTS_PER_PIXEL, ppi=300)
    case _:
        # The PDF export has no `scale` parameter, so the SVG's root element is resized.
        svg = re.sub(
            r' (width|height)="([\d.]+)"',
            lambda match: f' {match[1]}="{float(match[2]) * POINTS_PER_PIXEL}"',
            vl_convert.vegalite_to_svg(chart),
            count=2,
        )
        figure = vl_convert.svg_to_pdf(svg)
sys.stdout.buffer.write(figure)
