# SciMDR: see docs/reference/stages/documents.md.
# It shares `teacher`, `fact_checker`, `ocr` and `trainer` with the other pipelines.

figure_records:
  type: scigram.datasets.FigureRecordsDataset
  path: ${globals:figure_records}
  metadata: {kedro-viz: {layer: raw}}

open_questions:
  type: scigram.datasets.OpenQuestionsDataset
  path: ${globals:open_questions}
  more: [] # further files, such as ChartQA's test_human.json and test_augmented.json
  metadata: {kedro-viz: {layer: raw}}

# Papers are cut to this model's context, and it is the one that is tuned.
paper_student:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.student.Student
  data_root: ${globals:data_root}
  model: HuggingFaceTB/SmolVLM-256M-Instruct
  image_options: {do_image_splitting: false, size: {longest_edge: 512}} # one tile an image

# An entailment classifier, or a large chat model: small ones mark no better than chance.
judge:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.entailment.EntailmentChecker
  data_root: ${globals:data_root}
  model: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli

# Asked only if `paper_evaluation.judging.second_judge` is true.
second_judge:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.entailment.EntailmentChecker
  data_root: ${globals:data_root}
  model: cross-encoder/nli-deberta-v3-small

study_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_study.txt
  variables: [title, abstract, sections]

grounded_claim_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_claim_grounded.txt
  variables: [claim]

free_claim_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_claim_free.txt
  variables: [passage, count]

grounding_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_grounding.txt
  variables: [claim, caption]

grounded_reasoning_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_reasoning_grounded.txt
  variables: [draft]

free_reasoning_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_reasoning_free.txt
  variables: [claim, quote, passage, route, visual, caption]

# A sample's turn, in training and in evaluation.
paper_answer_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/paper_answer.txt
  variables: [title, paper, question]

open_answer_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/open_answer.txt
  variables: [question, context]

judge_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/judge.txt
  variables: [question, reference, given]

record_elements:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/02_intermediate/record_elements.parquet
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: intermediate}}

paper_kinds:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/paper_kinds.parquet
  metadata: {kedro-viz: {layer: intermediate}}

studies:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/studies.parquet
  validator: scigram.pipelines.documents.schemas.Studies
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

study_elements:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/study_elements.parquet
  metadata: {kedro-viz: {layer: intermediate}}

context_units:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/context_units.parquet
  metadata: {kedro-viz: {layer: intermediate}, summary: [rows]}

unit_visuals:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/unit_visuals.parquet
  metadata: {kedro-viz: {layer: intermediate}}

claim_drafts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/claim_drafts.parquet
  metadata: {kedro-viz: {layer: intermediate}}

checked_claims:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/checked_claims.parquet
  metadata: {kedro-viz: {layer: intermediate}}

supported_claims:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/supported_claims.parquet
  metadata: {kedro-viz: {layer: intermediate}}

claim_views:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/02_intermediate/claim_views.parquet
  metadata: {kedro-viz: {layer: intermediate}}

claims:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/claims.parquet
  validator: scigram.pipelines.documents.schemas.Claims
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

reasoning_drafts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/reasoning_drafts.parquet
  metadata: {kedro-viz: {layer: primary}}

checked_reasoning:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/checked_reasoning.parquet
  metadata: {kedro-viz: {layer: primary}}

paper_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/paper_questions.parquet
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

paper_samples:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/paper_samples.parquet
  validator: scigram.pipelines.documents.schemas.Samples
  metadata: {kedro-viz: {layer: primary}, summary: [rows, files]}

paper_instructions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/paper_instructions.parquet
  metadata: {kedro-viz: {layer: primary}}

paper_models_used:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/03_primary/paper_models_used.json
  metadata: {kedro-viz: {layer: primary}}

paper_statistics:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/08_reporting/paper_statistics.json
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

paper_export:
  type: scigram.datasets.PaperExportDataset
  path: ${globals:data_root}/03_primary/paper_export
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: primary}, summary: [files]}

paper_tuned_models:
  type: scigram.datasets.ModelsDataset
  filepath: ${globals:data_root}/06_models/${globals:experiment}/paper_tuned_models.parquet
  data_root: ${globals:data_root}
  validator: scigram.pipelines.training.schemas.TunedModels
  metadata: {kedro-viz: {layer: models}, summary: [files, stages]}

paper_training_log:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/06_models/${globals:experiment}/paper_training_log.parquet
  validator: scigram.pipelines.training.schemas.TrainingLog
  metadata: {kedro-viz: {layer: models}}

paper_loss_curves:
  type: scigram.datasets.FigureDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/paper_loss_curves.png
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

paper_test_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/paper_test_questions.parquet
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

paper_answers:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/paper_answers.parquet
  metadata: {kedro-viz: {layer: reporting}}

judged_answers:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/judged_answers.parquet
  metadata: {kedro-viz: {layer: reporting}}

paper_predictions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/paper_predictions.parquet
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}

paper_scores:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/paper_scores.parquet
  validator: scigram.scoring.schemas.Scores
  metadata: {kedro-viz: {layer: reporting}, summary: [scores, files]}

paper_comparisons:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/paper_comparisons.parquet
  validator: scigram.scoring.schemas.Comparisons
  metadata: {kedro-viz: {layer: reporting}, summary: [comparisons]}

judge_agreement:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/08_reporting/${globals:experiment}/judge_agreement.json
  metadata: {kedro-viz: {layer: reporting}, summary: [files]}
