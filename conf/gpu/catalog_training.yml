student:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.student.Student
  data_root: ${globals:data_root}
  model: llava-hf/llava-onevision-qwen2-7b-si-hf
  image_options: # up to four tiles and an overview
    image_grid_pinpoints: [[384, 768], [768, 384], [768, 768], [1152, 384], [384, 1152]]

trainer:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.trainer.AccelerateTrainer
  data_root: ${globals:data_root}
  accelerate_config: null # a file from `accelerate config`, for several GPUs or machines
  checkpoint_seconds: 600 # one is about 4 GB
  feature_cache_gb: 0 # the encoder is a small part of a 7B step, and an image takes up to 8 MB
