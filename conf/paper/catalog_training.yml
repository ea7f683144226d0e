# The regime that continues LLaVA-OneVision. This release has dropped the last of SigLIP's 27
# layers, so the layer that it reads is the paper's -2.
student:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.student.Student
  data_root: ${globals:data_root}
  model: llava-hf/llava-onevision-qwen2-7b-si-hf
  image_options:
    image_grid_pinpoints: [[384, 768], [768, 384], [768, 768], [1152, 384], [384, 1152]]

# For the regime from parts, use this instead. The paper does not say which CLIP.
# student:
#   type: scigram.datasets.ServiceDataset
#   service: scigram.services.student.AssembledStudent
#   data_root: ${globals:data_root}
#   encoder: openai/clip-vit-large-patch14-336
#   vision_layer: -2
#   model: Qwen/Qwen2-7B-Instruct
#   image_options:
#     image_grid_pinpoints: [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]

trainer:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.trainer.AccelerateTrainer
  data_root: ${globals:data_root}
  accelerate_config: null # a file from `accelerate config`, for several GPUs or machines
  checkpoint_seconds: 600 # one is about 4 GB
  feature_cache_gb: 0 # the encoder is a small part of a 7B step, and an image takes up to 8 MB
