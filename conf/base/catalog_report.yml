# The page that every run writes. Remove the entry to do without it. See docs/reference/report.md.
report:
  type: scigram.datasets.ReportDataset
  path: ${globals:data_root}/08_reporting/report/index.html
  data_root: ${globals:data_root}
  max_diagrams: 500 # figures in the gallery; a larger dataset is sampled
  max_generated: 120 # synthetic diagrams and counterfactuals in the gallery
  max_rejected: 3000 # rows of each table
  include: [] # always in the gallery: a question's id or words, an image's name or SHA-256
