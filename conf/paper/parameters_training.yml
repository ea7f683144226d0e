# A step is the paper's 16 instructions on each of two GPUs, however many GPUs share it here.
training:
  stages: [align, vit, m3]
  align:
    epochs: 1
    batch_size: 32
    projector_learning_rate: 1.0e-3
    warmup: 0.03
    max_tokens: 32768
    tiling: false
    gradient_checkpointing: true
  vit: &vit
    epochs: 1
    max_steps: null
    batch_size: 32
    projector_learning_rate: 2.0e-5
    lora: {rank: 128, alpha: 256, learning_rate: 1.0e-5}
    warmup: 0.03
    max_tokens: 32768
    tiling: true
    grouped_batches: true # by modality and length
    gradient_checkpointing: true
  m3: {<<: *vit, epochs: 3}
