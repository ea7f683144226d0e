# SciMDR's stages, batch and learning rates, on a LoRA. Its teacher is not known to us.
documents:
  style: free
  units: {per_paper: null}
  context: {max_tokens: 32768, reply_tokens: 1024}
  studies: {min_probability: 0.5}

paper_training:
  single_source: {batch_size: 64, lora: {rank: 128, alpha: 256, learning_rate: 1.0e-5}}
  mixed: {batch_size: 64, lora: {rank: 128, alpha: 256, learning_rate: 1.0e-6}}

paper_evaluation:
  answering: {max_line_characters: 1500}
