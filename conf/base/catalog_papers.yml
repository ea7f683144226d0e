# Scientific papers, and what they are parsed into (docs/reference/stages/papers.md).

papers:
  type: scigram.datasets.PapersDataset
  path: ${globals:papers}
  metadata: {kedro-viz: {layer: raw}}

paper_parser:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.paper_parser.LayoutParser
  data_root: ${globals:data_root}
  max_pages: 1000 # a larger file is named and left out
  max_megabytes: 500

paper_files:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/paper_files.parquet
  validator: scigram.pipelines.documents.parsing_schemas.PaperFiles
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

paper_elements:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/02_intermediate/paper_elements.parquet
  data_root: ${globals:data_root}
  validator: scigram.pipelines.documents.parsing_schemas.PaperElements
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}
