"""Print the bundled sample paper from paper.html and the invented numbers below.

Needs playwright, Chromium and the Liberation fonts.
"""

import io
import shutil
from pathlib import Path

import matplotlib as mpl
from jinja2 import Template
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "data" / "01_raw" / "sample" / "papers" / "salt-and-radish-seeds.pdf"

SALT = (0, 50, 100, 150, 200)  # mM, with 100 seeds each
GERMINATED = (96, 90, 72, 40, 12)  # by day 7
BY_DAY = {
    0: (18, 62, 85, 92, 95, 96, 96),
    100: (2, 16, 38, 56, 66, 70, 72),
    200: (0, 0, 1, 4, 8, 11, 12),
}
ROOTS = (48, 39, 24, 13, 5)  # mm
RECOVERED = (0, 8, 21, 42, 44)


def germination() -> str:
    axes = new_axes("Day", "Germinated (%)")
    for (salt, shares), marker in zip(BY_DAY.items(), "os^", strict=True):
        axes.plot(range(1, 8), shares, marker=marker, label=f"{salt} mM")
        axes.annotate(f"{shares[-1]}%", (7.2, shares[-1]), va="center")
    axes.set(xlim=(0.7, 8), ylim=(-3, 105), xticks=range(1, 8))
    axes.legend(loc=(0.6, 0.22), frameon=False)
    return as_svg(axes)


def roots() -> str:
    axes = new_axes("Salt (mM)", "Root length (mm)")
    axes.bar_label(axes.bar(list(map(str, SALT)), ROOTS, color="seagreen"))
    axes.set(ylim=(0, 55))
    return as_svg(axes)


def recovery() -> list[tuple[object, ...]]:
    rinsed = [100 - count for count in GERMINATED]
    return [(*row, f"{row[2] / row[1]:.0%}") for row in zip(SALT, rinsed, RECOVERED, strict=True)]


def new_axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(3.2, 2.4), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def as_svg(axes: Axes) -> str:
    text = io.StringIO()
    axes.figure.savefig(text, format="svg")
    return text.getvalue()[text.getvalue().index("<svg") :]


def main() -> None:
    mpl.rcParams.update({"svg.fonttype": "none", "font.family": "Liberation Sans", "font.size": 9})
    template = Template((HERE / "paper.html").read_text(encoding="utf-8"))
    html = template.render(germination=germination(), roots=roots(), recovery=recovery())
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(html)
        page.pdf(path=TARGET, prefer_css_page_size=True)


if __name__ == "__main__":
    main()
