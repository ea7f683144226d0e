evaluation:
  # base, a stage (align, vit, m3), `tuned` for the last stage, or any chat entry of the catalog.
  # In --params, join a list with +: evaluation.models=base+teacher
  models: [base, tuned]
  # letter: the most probable letter. text: the most probable option text. generate: a greedy
  # response is parsed. Free-form answers are always generated. `base` is always asked by the first
  # two as well, and gains count from its best score.
  methods: [letter, text]
  max_tokens: 64 # of a generated response
  conditions: [as_given, image_removed] # also image_swapped, circular and familiar_wording
  limit: null # of each benchmark's questions: a sample of whole images
  seed: 0 # picks that sample, the image to swap in, and the questions to label
  labeller: null # a chat entry, such as teacher, that labels questions for the breakdown
  labelled_questions: 200 # of each benchmark's questions with an image, at most
