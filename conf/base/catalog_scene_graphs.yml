diagram_renderer:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.renderer.DiagramRenderer
  data_root: ${globals:data_root}

figure_parser:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.figure_parser.FigureParser
  data_root: ${globals:data_root}

figure_graph_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/figure_graph.txt
  variables: []

synthetic_scenes:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/03_primary/synthetic_scenes.parquet
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: primary}}

parsed_scenes:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/03_primary/parsed_scenes.parquet
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: primary}}

scene_graphs:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/03_primary/scene_graphs.parquet
  data_root: ${globals:data_root}
  validator: scigram.pipelines.synthesis.schemas.SceneGraphs
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

exact_captions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/exact_captions.parquet
  metadata: {kedro-viz: {layer: primary}}
