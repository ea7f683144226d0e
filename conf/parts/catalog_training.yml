# `kedro run --env parts`: the student is built from an encoder, a new projector and a chat model.
# Its scores are in 08_reporting/parts, next to the default student's.
student:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.student.AssembledStudent
  data_root: ${globals:data_root}
  encoder: google/siglip-base-patch16-224
  vision_layer: -2
  model: HuggingFaceTB/SmolLM2-360M-Instruct
