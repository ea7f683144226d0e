# Set any of these here, in conf/local/globals.yml, or with `kedro run --params KEY=VALUE,...`.
# Relative paths start at the project root.

data_root: data # where everything is written: a directory, or s3://BUCKET/PREFIX
curriculum: null # your textbook, a file or a directory; null runs the bundled sample
images: null # a directory of images; null uses the curriculum's own figures
benchmark: null # your test questions: a file, a directory or a list; null holds out some diagrams
train_questions: null # your training questions, for M3
papers: null # a directory of scientific PDFs, for the documents pipeline
figure_records: null # figures with text from another dataset, which that pipeline annotates anew
open_questions: null # test questions with written answers, for the `scimdr` pipeline
prediction_files: null # predictions made elsewhere, a file or a directory, to be scored
question_labels: null # the types of your test questions, for the breakdown

# The subdirectory of 06_models and 08_reporting for this student's tables and scores. If null, it
# is the name of an environment that changes the student, and otherwise there is none.
experiment: null

# For a prediction file that is refused as ambiguous: see docs/reference/stages/evaluation.md.
prediction_column: null # the column with the predictions
prediction_format: null # letter, index, index_from_1 or text
prediction_order: null # of the options that the model was shown: source or shuffled

# Several machines: see docs/how-to/scaling.md.
working_copy: null # the directory that mirrors a `data_root` on S3; null is one under data/s3
ray: null # such as {workers: 8, gpus: 1}: the services' batch work then runs on Ray

# Whom every prompt writes for.
level: middle-school
field: science

# Used only while `curriculum` is null.
sample:
  curriculum: data/01_raw/sample/lessons
  images: data/01_raw/sample/images
  benchmark: data/01_raw/sample/test/questions.jsonl
  train_questions: data/01_raw/sample/train_questions.jsonl
  papers: data/01_raw/sample/papers
  open_questions: data/01_raw/sample/test/open_questions.jsonl

# The tasks that are asked of each scene graph. Those in conf/local/globals.yml are added to these,
# and `TASK: null` there disables one.
question_generators:
  successor: scigram.scene_graphs.tasks.successor.generate_questions
  predecessor: scigram.scene_graphs.tasks.predecessor.generate_questions
  edge_direction: scigram.scene_graphs.tasks.edge_direction.generate_questions
  arrow_orientation: scigram.scene_graphs.tasks.arrow_orientation.generate_questions
  endpoints: scigram.scene_graphs.tasks.endpoints.generate_questions
  edge_label: scigram.scene_graphs.tasks.edge_label.generate_questions
  adjacency: scigram.scene_graphs.tasks.adjacency.generate_questions
  paths: scigram.scene_graphs.tasks.paths.generate_questions
  cut_off: scigram.scene_graphs.tasks.cut_off.generate_questions
  count: scigram.scene_graphs.tasks.count.generate_questions
  order: scigram.scene_graphs.tasks.order.generate_questions
  position: scigram.scene_graphs.tasks.position.generate_questions
  proximity: scigram.scene_graphs.tasks.proximity.generate_questions
  region: scigram.scene_graphs.tasks.region.generate_questions
  containment: scigram.scene_graphs.tasks.containment.generate_questions
  read_value: scigram.scene_graphs.tasks.read_value.generate_questions
  compare_values: scigram.scene_graphs.tasks.compare_values.generate_questions
  trend: scigram.scene_graphs.tasks.trend.generate_questions
  legend: scigram.scene_graphs.tasks.legend.generate_questions
  attribute: scigram.scene_graphs.tasks.attribute.generate_questions
  leader_line: scigram.scene_graphs.tasks.leader_line.generate_questions
  grounding: scigram.scene_graphs.tasks.grounding.generate_questions
  read_text: scigram.scene_graphs.tasks.read_text.generate_questions
  listing: scigram.scene_graphs.tasks.listing.generate_questions
  unanswerable: scigram.scene_graphs.tasks.unanswerable.generate_questions
