# `kedro run --pipelines=review`. See docs/how-to/review.md.

rating_files: # put raters' CSV files in this directory
  type: scigram.datasets.RatingFilesDataset
  path: ${globals:data_root}/01_raw/ratings
  metadata: {kedro-viz: {layer: raw}}

model_rater:
  type: scigram.datasets.NoModelDataset
  # Or any chat model that sees images, to fill in the questionnaire too:
  # type: scigram.datasets.ServiceDataset
  # service: scigram.services.local_chat.LocalChat
  # data_root: ${globals:data_root}
  # model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct

review_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/review.txt
  variables: [kind, text, options, key, question, answers]
  values: {level: "${globals:level}", field: "${globals:field}"}

review_sample:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/08_reporting/review_sample.parquet
  data_root: ${globals:data_root}
  column: image
  validator: scigram.pipelines.review.schemas.Sample
  metadata: {kedro-viz: {layer: reporting}, summary: [rows]}

review_page:
  type: scigram.datasets.ReviewPageDataset
  filepath: ${globals:data_root}/08_reporting/review_page.html
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

model_ratings:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/model_ratings.parquet
  metadata: {kedro-viz: {layer: reporting}}

ratings:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/ratings.parquet
  validator: scigram.pipelines.review.schemas.Ratings
  metadata: {kedro-viz: {layer: reporting}, summary: [rows]}

review_shares:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/review_shares.parquet
  metadata: {kedro-viz: {layer: reporting}}

review_agreement:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/review_agreement.parquet
  metadata: {kedro-viz: {layer: reporting}}
