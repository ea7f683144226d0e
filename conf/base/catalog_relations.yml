relation_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/relations.txt
  variables: [title, passage, count]
  values: {level: "${globals:level}", field: "${globals:field}"}

relation_drafts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/relation_drafts.parquet
  validator: scigram.pipelines.synthesis.relations.schemas.RelationDrafts
  metadata: {kedro-viz: {layer: intermediate}}

proposed_relations:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/proposed_relations.parquet
  validator: scigram.pipelines.synthesis.relations.schemas.RelationDrafts
  metadata: {kedro-viz: {layer: intermediate}}

relations:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/relations.parquet
  validator: scigram.pipelines.synthesis.relations.schemas.Relations
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

diagram_specs:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/diagram_specs.parquet
  validator: scigram.pipelines.synthesis.relations.schemas.DiagramSpecs
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}
