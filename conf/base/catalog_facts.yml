fact_writer:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.local_chat.LocalChat
  data_root: ${globals:data_root}
  model: HuggingFaceTB/SmolLM2-360M-Instruct

fact_checker:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.entailment.EntailmentChecker
  data_root: ${globals:data_root}
  model: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli

fact_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/fact.txt
  variables: [terms, title, passage, count, words]
  values: {level: "${globals:level}", field: "${globals:field}"}

fact_cost:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/08_reporting/fact_cost.json
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

combinations:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/combinations.parquet
  validator: scigram.pipelines.facts.schemas.Combinations
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

fact_replies:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/fact_replies.parquet
  validator: scigram.pipelines.facts.schemas.Replies
  metadata: {kedro-viz: {layer: intermediate}}

fact_drafts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/fact_drafts.parquet
  validator: scigram.pipelines.facts.schemas.Drafts
  metadata: {kedro-viz: {layer: intermediate}}

fact_support:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/fact_support.parquet
  validator: scigram.pipelines.facts.schemas.Support
  metadata: {kedro-viz: {layer: intermediate}}

facts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/facts.parquet
  validator: scigram.pipelines.facts.schemas.Facts
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}
