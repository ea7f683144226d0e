"""Synthetic diagrams with their questions: the rate against a process per image, and the scale.

Both sides use all cores and an empty journal. The `dot` baseline needs Graphviz on PATH.
"""

import multiprocessing
import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from random import Random

import pandas as pd
from common import build_argument_parser, create_temp_directory, load_default_catalog, read_book
from rendering_peers import run_dot, run_matplotlib_script
from results import report

from scigram.core.tables import build_table
from scigram.core.threads import count_cores
from scigram.gates import kept
from scigram.pipelines.synthesis.computed import compute_questions
from scigram.pipelines.synthesis.scenes.synthetic import render_diagrams
from scigram.scene_graphs.content.edits import choose_edit
from scigram.scene_graphs.content.practice import create_practice_spec
from scigram.scene_graphs.content.vocabulary import Vocabulary, select_training_labels
from scigram.scene_graphs.spec import DiagramSpec

BASELINES = {
    "a matplotlib script": (run_matplotlib_script, ("bar_chart", "line_chart", "pie_chart")),
    "dot": (run_dot, ("chain", "cycle", "tree", "network", "flow_chart")),
}
SPEC_COLUMNS = dict.fromkeys(["spec_id", "diagram_type", "spec", "seed"], "str")


def build_specs(terms, options, image_count, diagram_types=None):
    """Return practice specs for `image_count` images, with the default mix of types and edits."""
    vocabulary, random = Vocabulary(select_training_labels(terms)), Random(0)
    names = list(diagram_types or options.weights)

    def generate_rows():
        planned_count = 0
        while planned_count < image_count:
            (name,) = random.choices(names, [options.weights[name] for name in names])
            spec = create_practice_spec(name, vocabulary, random)
            if random.random() < options.counterfactual_fraction:
                spec = spec.model_copy(update={"edit": choose_edit(spec, random)})
            yield planned_count, name, spec.model_dump_json(exclude_defaults=True), planned_count
            planned_count += 2 if spec.edit else 1

    specs = build_table(generate_rows(), SPEC_COLUMNS)
    return specs.assign(topic_id=0, content="practice", held_out=False)


def measure_pipeline(terms, image_count, diagram_types=None):
    """Return the specs, and the time, counts and memory of rendering them and asking questions."""
    work = create_temp_directory()
    catalog = load_default_catalog(work)
    options = catalog.load("params:synthetic_diagrams")
    specs = build_specs(terms, options, image_count, diagram_types)
    rendering = map(catalog.load, ("diagram_renderer", "params:scene_graphs.rendering"))
    sampling = map(catalog.load, ("question_generators", "params:synthesis.computed_questions"))
    start = time.perf_counter()
    scenes = render_diagrams(specs, pd.DataFrame({"sha256": []}), *rendering)
    questions = compute_questions(scenes, *sampling)
    seconds = time.perf_counter() - start
    shutil.rmtree(work)
    return specs, {
        "seconds": seconds,
        "images": len(kept(scenes)),
        "questions": len(questions),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10,
        "table_mb": sum(t.memory_usage(deep=True).sum() for t in (specs, scenes, questions))
        / 2**20,
    }


def measure_in_new_process(*arguments):
    """Return `measure_pipeline` from a process of its own, which has imported no renderer yet."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure_pipeline, *arguments).result()


def measure_baseline_rate(draw_image, specs):
    directory = create_temp_directory()
    parsed_specs = map(DiagramSpec.model_validate_json, specs["spec"])
    paths = [directory / f"{spec_id}.png" for spec_id in specs["spec_id"]]
    start = time.perf_counter()
    with ThreadPoolExecutor(count_cores()) as pool:
        list(pool.map(draw_image, parsed_specs, paths))
    return len(paths) / (time.perf_counter() - start)


def report_rates(terms, image_count, baseline_count):
    for name, (draw_image, diagram_types) in BASELINES.items():
        if name == "dot" and not shutil.which("dot"):
            report("Images a second, against dot", "not run: dot is not on PATH")
            continue
        specs, result = measure_in_new_process(terms, image_count, diagram_types)
        rate = result["images"] / result["seconds"]
        baseline_rate = measure_baseline_rate(draw_image, specs.head(baseline_count))
        measure = f"Images with their questions a second, against {name} for each"
        report(measure, rate, baseline_rate, f"{rate / baseline_rate:.2g}x", ">= 10x")


def report_scale(terms, sizes):
    for size in sizes:
        _, result = measure_in_new_process(terms, size)
        report(
            f"{result['images']:,} images of all types, {result['questions']:,} questions",
            f"{result['seconds']:.0f} s, {1000 * result['seconds'] / size:.0f} ms an image; "
            f"peak {result['peak_mb']:.0f} MB, of which the tables {result['table_mb']:.0f} MB",
            target="linear time, flat memory",
        )


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--images", type=int, default=1000, help="of ours, in each comparison")
    parser.add_argument("--baseline-images", type=int, default=60)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    args = parser.parse_args()
    terms = list(read_book(args.data, "biology")["key_terms"]["term"])
    report_rates(terms, args.images, args.baseline_images)
    report_scale(terms, args.sizes)


if __name__ == "__main__":
    main()
