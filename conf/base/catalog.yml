# The user's files, and what all stages share. Each stage has a catalog file of its own.

curriculum:
  type: scigram.datasets.CurriculumDataset
  path: ${globals:curriculum}
  metadata: {kedro-viz: {layer: raw}}

image_folder:
  type: scigram.datasets.ImageFolderDataset
  path: ${globals:images}
  metadata: {kedro-viz: {layer: raw}}

# `sources` adds public questions to your own: tqa, scienceqa, ai2d, arc, openbookqa (docs/reference/stages/m3.md).
# A bare name reads the Hub; {name: tqa, path: data/01_raw/tqa} reads an unpacked release.
# `limit` samples whole images, up to that many questions of each source: {name: arc, limit: 500}.

benchmark:
  type: scigram.datasets.QuestionsDataset
  path: ${globals:benchmark}
  sources: [] # their test splits
  limit: null
  metadata: {kedro-viz: {layer: raw}}

train_questions:
  type: scigram.datasets.TrainQuestionsDataset
  path: ${globals:train_questions}
  sources: [] # their training splits
  limit: null
  metadata: {kedro-viz: {layer: raw}}

image_store:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.image_store.ImageStore
  data_root: ${globals:data_root}

ocr:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.ocr.RapidOcr
  data_root: ${globals:data_root}
