# The default models for about an hour on two cores: see docs/measurements/experiment.md.
synthetic_diagrams:
  diagram_count: 1400 # about 2,200 images, so that none is seen twice
  max_held_out_images: 80
scene_graphs:
  parsing: {counterfactuals: 3}
synthesis:
  computed_questions:
    questions_per_diagram: 12
    max_task_fraction: 0.25
    task_weights: {successor: 4, predecessor: 3, edge_direction: 4, position: 3, count: 2,
      read_value: 2, compare_values: 2, containment: 2, leader_line: 2, order: 2, cut_off: 0.2,
      grounding: 0.1, read_text: 0.2, region: 0.6, proximity: 0.5, unanswerable: 0.05, listing: 0.7}
training:
  vit:
    max_steps: 450
    warmup: 0.06
    batch_size: 24
    adaptive_sampling: {validation_images: 32, interval: 150}
evaluation:
  methods: [letter, text, generate]
  max_tokens: 32
  limit: 320 # of each benchmark's questions
