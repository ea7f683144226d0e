training:
  # A stage whose subset is empty is skipped. Put `align` first for a student with a new projector.
  stages: [vit, m3]
  align: # the projector alone, on captions
    epochs: 1
    batch_size: 8 # instructions a step
    projector_learning_rate: 2.0e-5 # the paper's 1e-3 is for a new projector
  vit: # a LoRA on the language model and the projector, on diagram questions
    epochs: 1
    max_steps: 40 # a few minutes on a CPU, where `--env cpu_long` takes an hour; null is no limit
    batch_size: 20
    projector_learning_rate: 5.0e-5
    lora: {rank: 32, alpha: 32, learning_rate: 5.0e-4}
  m3: # a new LoRA and the projector, on `train_questions`
    epochs: 3
    batch_size: 8
    projector_learning_rate: 2.0e-5
    lora: {rank: 16, alpha: 32, learning_rate: 5.0e-5}
