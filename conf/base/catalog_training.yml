student:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.student.Student
  data_root: ${globals:data_root}
  model: HuggingFaceTB/SmolVLM-256M-Instruct
  image_options: {do_image_splitting: false, size: {longest_edge: 512}} # one tile an image

trainer:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.trainer.AccelerateTrainer
  data_root: ${globals:data_root}
  accelerate_config: null # a file from `accelerate config`, for several GPUs or machines
  checkpoint_seconds: 60
  feature_cache_gb: 10 # of disk, for what the frozen encoder makes of each image; 0 keeps none

tuned_models:
  type: scigram.datasets.ModelsDataset
  filepath: ${globals:data_root}/06_models/${globals:experiment}/tuned_models.parquet
  data_root: ${globals:data_root}
  validator: scigram.pipelines.training.schemas.TunedModels
  metadata: {kedro-viz: {layer: models}, summary: [files, stages]}

training_log:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/06_models/${globals:experiment}/training_log.parquet
  validator: scigram.pipelines.training.schemas.TrainingLog
  metadata: {kedro-viz: {layer: models}}

loss_curves:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/loss_curves.png
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}
