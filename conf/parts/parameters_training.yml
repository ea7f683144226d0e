training:
  stages: [align, vit, m3]
  align: {projector_learning_rate: 1.0e-3} # the paper's rate: this projector starts at random
