# What the synthetic diagrams contain: see docs/reference/stages/diagram-content.md.
synthetic_diagrams:
  enabled: true
  diagrams_per_topic: 22 # a counterfactual is a second image, so these are about 33 images
  diagram_count: null # a total, which overrides `diagrams_per_topic`
  weights: # the relative frequency of each type of practice diagram; 0 removes a type
    chain: 12
    cycle: 8
    tree: 8
    network: 13
    flow_chart: 11
    parts: 10
    layers: 5
    venn: 4
    table: 5
    bar_chart: 8
    line_chart: 5
    pie_chart: 4
    timeline: 3
    circuit: 2
    forces: 2
  counterfactual_fraction: 0.5 # of the practice diagrams; every book diagram has a counterfactual
  image_fraction: 0.3 # of the arrow, parts and layers diagrams: these show crops of your figures
  max_book_fraction: 0.25 # of a topic's diagrams, that show relations which the book states
  held_out_fraction: 0.22 # of the practice diagrams: the test, in other words and styles
  max_held_out_images: 24
  seed: 0

relations: # what the book states, for the diagrams that are true to it
  use_facts: true # match the patterns in the kept facts, as well as in the book's sentences
  min_entailment: 0.95 # that `fact_checker` gives a relation, from its sentence; null skips it
  proposals: # a strong teacher proposes relations too, and the same gates confirm them
    enabled: false
    max_relations: 20 # in one response
    max_words: 600 # of the passage in one request
    sampling: {max_tokens: 2048}
