# Synthesis loads it only if `synthesis.captions` or `synthesis.questions` has a `per_diagram`.
teacher: &teacher
  type: scigram.datasets.ServiceDataset
  service: scigram.services.local_chat.LocalChat
  data_root: ${globals:data_root}
  model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct
  image_options: {do_image_splitting: false, size: {longest_edge: 512}} # one tile an image

# Verifies correct answers. Entries with equal settings share one loaded model.
verifier: *teacher

_audience: &audience {level: "${globals:level}", field: "${globals:field}"}

caption_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/caption.txt
  variables: [labels, book_text, sentences, facts]
  values: *audience

free_question_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/question_free.txt
  variables: [count, labels, book_text, sentences, facts]
  values: *audience

check_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/check.txt
  variables: [question, options, context]
  values: *audience

describe_requests:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/describe_requests.txt
  values: *audience

# A question's turns, in training and in evaluation.
answer_prompt:
  type: scigram.datasets.AnswerStylesDataset
  filepath: conf/base/prompts/answer_styles.yml

labels:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/labels.parquet
  metadata: {kedro-viz: {layer: primary}}

hints:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/hints.parquet
  metadata: {kedro-viz: {layer: primary}}

caption_drafts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/caption_drafts.parquet
  metadata: {kedro-viz: {layer: primary}}

teacher_captions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/teacher_captions.parquet
  metadata: {kedro-viz: {layer: primary}}

book_captions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/book_captions.parquet
  metadata: {kedro-viz: {layer: primary}}

captions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/captions.parquet
  validator: scigram.pipelines.synthesis.schemas.Captions
  metadata: {kedro-viz: {layer: primary}, summary: [rows, files]}

exercise_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/exercise_questions.parquet
  metadata: {kedro-viz: {layer: primary}}

verifier_calibration:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/08_reporting/verifier_calibration.json
  metadata: {kedro-viz: {layer: primary}}

question_drafts:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/question_drafts.parquet
  metadata: {kedro-viz: {layer: primary}}

checked_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/checked_questions.parquet
  metadata: {kedro-viz: {layer: primary}}

label_questions:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/03_primary/label_questions.parquet
  data_root: ${globals:data_root}
  column: image
  metadata: {kedro-viz: {layer: primary}}

question_generators:
  type: scigram.datasets.QuestionGeneratorsDataset
  generators: ${globals:question_generators}

computed_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/computed_questions.parquet
  metadata: {kedro-viz: {layer: primary}}

questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/questions.parquet
  validator: scigram.pipelines.synthesis.schemas.Questions
  metadata: {kedro-viz: {layer: primary}, summary: [rows, files]}

held_out:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/held_out.parquet
  metadata: {kedro-viz: {layer: primary}}

test_questions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/test_questions.parquet
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

m3:
  type: scigram.datasets.ImageDataset
  filepath: ${globals:data_root}/03_primary/m3.parquet
  data_root: ${globals:data_root}
  column: image
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

instructions:
  type: scigram.datasets.TableDataset
  filepath: ${globals:data_root}/03_primary/instructions.parquet
  validator: scigram.pipelines.synthesis.schemas.Instructions
  metadata: {kedro-viz: {layer: primary}, summary: [rows]}

subset_statistics:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/08_reporting/subset_statistics.json
  metadata: {kedro-viz: {layer: reporting}}

models_used:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/03_primary/models_used.json
  metadata: {kedro-viz: {layer: primary}}

settings_used:
  type: scigram.datasets.JSONDataset
  filepath: ${globals:data_root}/03_primary/settings_used.json
  metadata: {kedro-viz: {layer: primary}}

export:
  type: scigram.datasets.ExportDataset
  path: ${globals:data_root}/03_primary/export
  data_root: ${globals:data_root}
  metadata: {kedro-viz: {layer: primary}, summary: [files]}
