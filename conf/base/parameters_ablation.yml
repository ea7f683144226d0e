# How the combinations of `training.stages` are scored. The keys are those of `evaluation`.
ablation:
  methods: [letter, text]
  max_tokens: 64
  conditions: [as_given]
  limit: null
  seed: 0
