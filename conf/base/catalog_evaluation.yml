# To score another model, give it an entry and name that in `evaluation.models`:
# rival:
#   type: scigram.datasets.ServiceDataset
#   service: scigram.services.served_chat.ServedChat
#   data_root: ${globals:data_root}
#   base_url: http://localhost:8000/v1
#   model: Qwen/Qwen2.5-VL-7B-Instruct

prediction_files:
  type: scigram.datasets.PredictionFilesDataset
  path: ${globals:prediction_files, null}
  column: ${globals:prediction_column, null}
  format: ${globals:prediction_format, null}
  order: ${globals:prediction_order, null}
  metadata: {kedro-viz: {layer: raw}}

question_labels:
  type: scigram.datasets.QuestionLabelsDataset
  path: ${globals:question_labels, null}
  metadata: {kedro-viz: {layer: raw}}

published_results:
  type: scigram.datasets.PublishedScoresDataset
  table: results
  metadata: {kedro-viz: {layer: raw}}

question_type_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/question_type.txt
  variables: [question, options, key, dimension, types]
  values: {level: "${globals:level}", field: "${globals:field}"}

categorised_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/categorised_questions.parquet
  metadata: {kedro-viz: {layer: primary}}

file_predictions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/file_predictions.parquet
  metadata: {kedro-viz: {layer: reporting}}

predictions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/predictions.parquet
  validator: scigram.pipelines.evaluation.schemas.Predictions
  metadata: {kedro-viz: {layer: reporting}, summary: [rows, files]}

scores:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/scores.parquet
  validator: scigram.pipelines.evaluation.schemas.Scores
  metadata: {kedro-viz: {layer: reporting}, summary: [scores, files]}

comparisons:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/comparisons.parquet
  validator: scigram.scoring.schemas.Comparisons
  metadata: {kedro-viz: {layer: reporting}, summary: [comparisons]}

image_effects:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/image_effects.parquet
  validator: scigram.scoring.schemas.Differences
  metadata: {kedro-viz: {layer: reporting}, summary: [image_effects]}

question_types:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/question_types.parquet
  metadata: {kedro-viz: {layer: reporting}}

breakdown:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/breakdown.parquet
  metadata: {kedro-viz: {layer: reporting}}

breakdown_plot:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/breakdown_plot.png
  metadata: {kedro-viz: {layer: reporting}}

results_table:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/results_table.parquet
  metadata: {kedro-viz: {layer: reporting}}

score_plot:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/score_plot.png
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

results:
  type: scigram.datasets.TextDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/results.md
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}
