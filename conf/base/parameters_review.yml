review:
  sample: # at most this many of each, of what was kept
    diagrams: 200
    captions: 200
    questions: 200
    question_kinds: [scene_graph, exercise, generated, label]
    seed: 0
  level: ${globals:level} # whom raters judge the material for
