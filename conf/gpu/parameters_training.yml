training:
  stages: [align, vit, m3]
  align: {batch_size: 32, gradient_checkpointing: true}
  vit: &lora
    max_steps: null
    batch_size: 32
    projector_learning_rate: 2.0e-5
    lora: {rank: 128, alpha: 256, learning_rate: 1.0e-5}
    gradient_checkpointing: true
  m3: *lora
