image_encoder:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.image_encoder.SiglipEncoder
  data_root: ${globals:data_root}
  model: google/siglip-base-patch16-224

diagram_classifier:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.diagram_classifier.DiagramClassifier
  data_root: ${globals:data_root}

figure_files:
  type: scigram.datasets.FigureFilesDataset
  path: ${globals:curriculum}
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: raw}}

# Finding

local_images:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/02_intermediate/local_images.parquet
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: intermediate}}

queries:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/queries.parquet
  metadata: {kedro-viz: {layer: intermediate}}

fact_queries:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/fact_queries.parquet
  metadata: {kedro-viz: {layer: intermediate}}

search_results:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/search_results.parquet
  metadata: {kedro-viz: {layer: intermediate}}

hits:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/hits.parquet
  metadata: {kedro-viz: {layer: intermediate}}

web_images:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/02_intermediate/web_images.parquet
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: intermediate}}

candidate_images:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/candidate_images.parquet
  metadata: {kedro-viz: {layer: intermediate}}

# Screening

benchmark_questions:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/02_intermediate/benchmark_questions.parquet
  data_root: ${globals:data_root}
  column: image
  metadata: {kedro-viz: {layer: intermediate}}

duplicate_images:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/duplicate_images.parquet
  metadata: {kedro-viz: {layer: intermediate}}

image_kinds:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/image_kinds.parquet
  metadata: {kedro-viz: {layer: intermediate}}

test_matches:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/test_matches.parquet
  metadata: {kedro-viz: {layer: intermediate}}

screened_images:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/screened_images.parquet
  metadata: {kedro-viz: {layer: intermediate}}

# Linking

topic_looks:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/topic_looks.parquet
  metadata: {kedro-viz: {layer: intermediate}}

image_texts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/image_texts.parquet
  metadata: {kedro-viz: {layer: intermediate}}

query_images:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/query_images.parquet
  metadata: {kedro-viz: {layer: intermediate}}

scored_links:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/scored_links.parquet
  metadata: {kedro-viz: {layer: intermediate}}

# Results

images:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/images.parquet
  validator: scigram.pipelines.retrieval.schemas.Images
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

links:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/links.parquet
  validator: scigram.pipelines.retrieval.schemas.Links
  metadata: {kedro-viz: {layer: intermediate}}

diagrams:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/03_primary/diagrams.parquet
  data_root: ${globals:data_root}
  validator: scigram.pipelines.retrieval.schemas.Diagrams
  metadata: {kedro-viz: {layer: primary}}

test_copies:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/test_copies.parquet
  metadata: {kedro-viz: {layer: reporting}}

test_copies_figure:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/test_copies.png
  metadata: {kedro-viz: {layer: reporting}}
