"""The baselines of rendering.py: one process for each image, as code-drawn datasets do it.

They draw a spec's content in one default style. They check nothing, and ask no question.
"""

import json
import subprocess
import sys

MATPLOTLIB_SCRIPT = """
import matplotlib.pyplot as plt

labels, values, diagram_type, path = {arguments!r}
figure, axes = plt.subplots(figsize=(6, 4), layout="tight")
for index, series in enumerate(zip(*values)):
    if diagram_type == "pie_chart":
        axes.pie(series, labels=labels, autopct="%d%%")
    elif diagram_type == "line_chart":
        axes.plot(labels, series, marker="o")
    else:
        axes.bar([x + 0.25 * index for x in range(len(labels))], series, 0.25, tick_label=labels)
figure.savefig(path)
"""


def run_matplotlib_script(spec, path):
    arguments = spec.labels, spec.values, spec.diagram_type, str(path)
    subprocess.run(
        [sys.executable, "-c", MATPLOTLIB_SCRIPT.format(arguments=arguments)], check=True
    )


def run_dot(spec, path):
    nodes = [f"{index} [label={json.dumps(label)}]" for index, label in enumerate(spec.labels)]
    edges = [f"{link.source} -> {link.target}" for link in spec.links]
    source = f"digraph {{ {'; '.join(nodes + edges)} }}"
    subprocess.run(["dot", "-Tpng", "-o", path], input=source.encode(), check=True)
