"""Every question on rendered diagrams is answered again, from their geometry."""

import re
from ast import literal_eval
from itertools import groupby
from math import dist
from random import Random

import networkx as nx
import numpy as np
from geometry_oracle import GeometryOracle, parse_number

SIDES = {"above": "up", "below": "down", "to the left": "left", "to the right": "right"}
HALVES = {"top": "up", "bottom": "down", "left": "left", "right": "right"}
COURSES = {
    (1,): "rises",
    (-1,): "falls",
    (1, -1): "rises, then falls",
    (-1, 1): "falls, then rises",
}


def answer_arrows(oracle, variant, options, term, value, a=None, b=None, c=None):
    arrows, lines = oracle.arrows, oracle.lines
    match variant:
        case "successor":
            return set(arrows.successors(a))
        case "predecessor":
            return set(arrows.predecessors(a))
        case "arrow_exists":
            return arrows.has_edge(a, b)
        case "arrow_head" | "arrow_tail":
            return {a if arrows.has_edge(a, b) == (variant == "arrow_tail") else b}
        case "orientation_between" | "orientation_from" | "orientation_only":
            edges = arrows.subgraph([a, b]).edges.data() if b else arrows.edges(a, data=True)
            points = [data["points"] for *_, data in edges]
            return {oracle.find_direction(np.subtract(line[-1], line[0])) for line in points}
        case "source" | "sink":
            degrees = arrows.in_degree if variant == "source" else arrows.out_degree
            return {label for label, degree in degrees if not degree}
        case "is_not_source" | "is_not_sink":
            return (arrows.in_degree if variant == "is_not_source" else arrows.out_degree)(a) > 0
        case "arrow_text" | "line_text":
            return {lines.edges[a, b]["text"]} - {""}
        case "branch":
            return {label for label in arrows[a] if arrows[a][label]["text"] == b}
        case "neighbor":
            return set(lines[a])
        case "is_neighbor":
            return lines.has_edge(a, b)
        case "distance":
            return nx.shortest_path_length(arrows, a, b)
        case "is_reachable":
            return nx.has_path(arrows, a, b)
        case "two_steps":
            return {end for middle in arrows[a] for end in arrows[middle]}
        case "intermediate":
            return set(nx.shortest_path(arrows, a, b)[1:-1])
        case "cut_off" | "is_retained":
            retained = nx.descendants(nx.restricted_view(arrows, [b], []), a)
            return c in retained if c else nx.descendants(arrows, a) - retained
        case "count_arrows":
            return arrows.number_of_edges()
        case "count_outgoing" | "count_incoming":
            return (arrows.out_degree if variant == "count_outgoing" else arrows.in_degree)(a)
        case "count_neighbors":
            return lines.degree(a)
        case "list_arrows":
            expected = {f"{source} -> {target}" for source, target in arrows.edges}
            return {text for text in options if set(text.split("; ")) == expected}
        case "list_chain":
            return {"; ".join(oracle.list_order("arrows"))}


def answer_positions(oracle, variant, options, term, value, a=None, b=None):
    direction, centre = term.partition("_")[0], oracle.get_centre
    middle = np.array([oracle.graph.width, oracle.graph.height]) / 2

    def is_toward(offset, *directions):
        return all(oracle.project_point(offset, name) > 0 for name in directions)

    match variant:
        case "side" if not term:
            return {o for o in options if SIDES[o] == oracle.find_direction(centre(a) - centre(b))}
        case "side":
            return {o for o in options if is_toward(centre(o) - centre(a), direction)}
        case "side_x" | "side_y":
            return {o for o in options if is_toward(centre(a) - centre(b), SIDES[o])}
        case "is_on_side":
            return is_toward(centre(a) - centre(b), direction)
        case "extreme":
            return {max(options, key=lambda o: oracle.project_point(centre(o), direction))}
        case "nearest":
            return {min(options, key=lambda o: dist(centre(o), centre(a)))}
        case "quadrant" | "half_x" | "half_y":
            return {
                o for o in options if is_toward(centre(a) - middle, *map(HALVES.get, o.split()))
            }
        case "in_quadrant":
            return {o for o in options if is_toward(centre(o) - middle, *term.split("_"))}
        case "locate" | "box_text":
            box = oracle.convert_percents(value or options[0]).reshape(2, 2).mean(axis=0)
            text = min(oracle.graph.nodes, key=lambda node: dist(node.bbox.centre, box)).text
            return {text} if value else set(options) if text == a else set()
        case "anchor_owner":
            point = oracle.convert_percents(value)
            return {min(options, key=lambda o: dist(oracle.nodes[o].anchor, point))}
        case "anchor_extreme":
            return {
                max(options, key=lambda o: oracle.project_point(oracle.nodes[o].anchor, direction))
            }


def answer_order(oracle, variant, options, term, value, a=None, b=None):
    if not variant.startswith(("order_", "list_labels")):
        return None
    order, direction, _ = term.rsplit("_", 2)
    texts = oracle.list_order(order)[:: 1 if direction == "forward" else -1]
    match variant:
        case "order_first":
            return {texts[0]}
        case "order_next":
            return {texts[texts.index(a) + 1]}
        case "order_earlier":
            return {min(a, b, key=texts.index)}
        case "list_labels":
            return {"; ".join(texts)}
    return {texts[int(variant[-1]) - 1]}


def answer_groups(oracle, variant, options, term, value, a=None, b=None):
    members = {n.text: oracle.list_members(n.text) for n in oracle.graph.list_nodes("group")}
    match variant:
        case "member":
            return members[a]
        case "member_only":
            return members[a].difference(*(members[group] for group in members if group != a))
        case "member_both":
            return members[a] & members[b]
        case "is_member":
            return a in members[b]
        case "container":
            return {group for group in members if a in members[group]}
        case "count_members":
            return len(members[a])
        case "count_groups":
            return len(members)
        case "list_members":
            return {text for text in options if set(text.split("; ")) == members[a]}


def answer_values(oracle, variant, options, term, value, a=None, b=None, c=None):
    select = max if term in ("greater", "largest") else min
    read_value, read_text = oracle.read_value, oracle.read_text
    categories = [node.text for node in oracle.graph.list_nodes("category")] or oracle.labels
    match variant.removesuffix("_of_series").removesuffix("_at"):
        case "value" | "cell" | "date" | "magnitude":
            return {read_text(a, b)}
        case "estimate":
            tolerance = 0.2 * oracle.graph.value_step
            return {o for o in options if abs(parse_number(o) - read_value(a, b)) < tolerance}
        case "value_owner":
            series, text = (a, b) if b else (None, a)
            return {name for name in categories if read_text(name, series) == text}
        case "compare":
            return {select(a, b, key=lambda name: read_value(name, c))}
        case "rank":
            return {select(options, key=lambda name: read_value(name, a))}
        case "rank_series":
            return {select(options, key=lambda name: read_value(a, name))}
        case "change":
            return {"rises" if read_value(b, c) > read_value(a, c) else "falls"}
        case "course":
            ordered = sorted(categories, key=lambda name: oracle.get_centre(name)[0])
            signs = np.sign(np.diff([read_value(name, a) for name in ordered]))
            return {COURSES[tuple(sign for sign, _ in groupby(signs))]}
        case "list_values" | "list_series":
            expected = {f"{name}: {read_text(name, a)}" for name in categories}
            return {text for text in options if set(text.split("; ")) == expected}
        case "count_labels" | "count_rows":
            return len(categories)
        case "count_series":
            return len({mark.series for mark in oracle.graph.marks})
        case "count_bars":
            return len({mark.bbox for mark in oracle.graph.marks})


def answer_lookups(oracle, variant, options, term, value, a=None):
    """Colours, shapes and roles have no geometry. The renderers' tests check them in the pixels."""
    nodes = oracle.graph.nodes
    if variant in ("title", "x_axis", "y_axis"):
        return {node.text for node in nodes if node.role == variant}
    if variant == "completion":
        return {node.text for node in nodes if node.text.lower().startswith(value.lower())}
    field = re.sub("part_|_owner", "", variant).replace("legend", "color")
    if a:
        return {getattr(oracle.nodes[a], field)}
    return {node.text for node in nodes if getattr(node, field) == value and node.role != "group"}


def find_correct_answers(oracle, question):
    term, value, *labels = literal_eval(question.subject)
    assert all(label in question.text for label in labels) and value in question.text
    options = [question.answer, *question.distractors]
    arguments = oracle, question.variant.removesuffix("_among"), options, term, value
    solvers = [answer_arrows, answer_values]
    solvers += [answer_positions, answer_order, answer_groups] if len(labels) < 3 else []
    for solver in solvers:
        if (result := solver(*arguments, *labels)) is not None:
            break
    else:
        result = answer_lookups(*arguments, *labels)
    if isinstance(result, bool):
        return {"Yes" if result else "No"}
    return {str(result)} if isinstance(result, int) else result


def test_each_task_agrees_with_the_geometry(graphs, generators, subtests):
    oracles = [GeometryOracle(graph) for graph in graphs]
    for task, generator in generators.items():
        with subtests.test(task):
            cases = [(o, q) for o in oracles for q in generator(o.graph, Random(0))]
            assert len(cases) >= 5
            for oracle, question in cases:
                correct = find_correct_answers(oracle, question)
                message = f"{oracle.graph.diagram_type}: {question}"
                if question.answer_type == "unanswerable":
                    assert not correct, message
                elif question.answer_type == "choice":
                    assert correct & {question.answer, *question.distractors} == {
                        question.answer
                    }, message
                else:
                    assert correct == {question.answer}, message
