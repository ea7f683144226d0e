# conf/local/globals.yml overrides these, so the paper's settings also run on your own book.
defaults:
  # The unpacked TQA release. conf/paper/catalog.yml reads its questions from the same directory.
  tqa: &tqa data/01_raw/tqa
  curriculum: *tqa

  level: middle-school
  field: life, earth and physical science
