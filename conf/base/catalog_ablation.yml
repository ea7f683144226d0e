# `kedro run --pipelines=ablation`. See docs/reference/stages/evaluation.md.

published_ablation:
  type: scigram.datasets.PublishedScoresDataset
  table: ablation
  metadata: {kedro-viz: {layer: raw}}

ablation_models:
  type: scigram.datasets.ModelsDataset
  filepath: ${globals:data_root}/06_models/${globals:experiment}/ablation_models.parquet
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: models}}

ablation_predictions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/ablation_predictions.parquet
  validator: scigram.scoring.schemas.Predictions
  metadata: {kedro-viz: {layer: reporting}, summary: [rows]}

ablation_scores:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/ablation_scores.parquet
  validator: scigram.scoring.schemas.Scores
  metadata: {kedro-viz: {layer: reporting}, summary: [scores, files]}

ablation_comparisons:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/ablation_comparisons.parquet
  validator: scigram.scoring.schemas.Comparisons
  metadata: {kedro-viz: {layer: reporting}, summary: [comparisons]}

ablation_table:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/ablation_table.parquet
  metadata: {kedro-viz: {layer: reporting}}

ablation_plot:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/ablation_plot.png
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

ablation_results:
  type: scigram.datasets.TextDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/ablation_results.md
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}
