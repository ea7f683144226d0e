language:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.language.BundledLanguage
  # Or a trained spaCy pipeline:
  # service: scigram.services.language.TrainedLanguage
  # model: en_core_web_sm
  data_root: ${globals:data_root}

general_frequencies:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.frequencies.WordFreq
  # Or BritishNationalCorpus or FrequencyTable, with:
  # path: the BNC's Texts directory, or a table with the columns word and count
  data_root: ${globals:data_root}

term_encoder:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.term_encoder.TransformerTermEncoder
  data_root: ${globals:data_root}
  model: FacebookAI/roberta-base

topics:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/topics.parquet
  validator: scigram.pipelines.terminology.schemas.Topics
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

key_terms:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/key_terms.parquet
  metadata: {kedro-viz: {layer: intermediate}}

figures:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/figures.parquet
  metadata: {kedro-viz: {layer: intermediate}}

lesson_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/lesson_questions.parquet
  metadata: {kedro-viz: {layer: intermediate}}

exercises:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/exercises.parquet
  metadata: {kedro-viz: {layer: intermediate}}

book_tables:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/book_tables.parquet
  metadata: {kedro-viz: {layer: intermediate}}

sentences:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/sentences.parquet
  validator: scigram.pipelines.terminology.schemas.Sentences
  metadata: {kedro-viz: {layer: intermediate}}

mentions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/mentions.parquet
  validator: scigram.pipelines.terminology.schemas.Mentions
  metadata: {kedro-viz: {layer: intermediate}}

term_candidates:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/term_candidates.parquet
  metadata: {kedro-viz: {layer: intermediate}}

screened_terms:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/screened_terms.parquet
  metadata: {kedro-viz: {layer: intermediate}}

term_distances:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/term_distances.parquet
  metadata: {kedro-viz: {layer: intermediate}}

terms:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/terms.parquet
  validator: scigram.pipelines.terminology.schemas.Terms
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

term_statistics:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/08_reporting/term_statistics.json
  metadata: {kedro-viz: {layer: reporting}}

term_overlap:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/term_overlap.png
  metadata: {kedro-viz: {layer: reporting}}
