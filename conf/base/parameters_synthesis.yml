synthesis:
  book_captions: # from a figure's caption, alt text, citing sentences and scene graph; no model
    enabled: true
    max_words: 120 # in one caption; a long alt text is truncated at a sentence
  exercises: true # the book's own questions on its figures, where it gives the answer
  hints: # what the teacher is told besides the image
    max_diagrams: null # caps the teacher's work; the rest of synthesis uses every diagram
    labels: true # the text that OCR read
    book_text: true # the figure's caption and alt text
    sentences: 6 # of its topic, that open with one of its labels
    facts: 2 # its most relevant linked facts
  captions: # written by the teacher
    per_diagram: 0 # the paper has 3, which needs a strong teacher
    max_sentences: 3 # a small teacher drifts after a few; null sets no grammar
    sampling: {max_tokens: 140, temperature: 0.7, top_p: 0.7}
  caption_gates:
    min_words: 12
    # A caption is cut before the first sentence that `fact_checker` finds less likely than this
    # to follow from the hints. Null skips it, as suits a teacher that sees more than the book says.
    min_support: 0.95
  questions: # written by the teacher, with their options and correct answers
    per_diagram: 0 # the paper has 5, which needs a strong teacher
    sampling: {max_tokens: 1024, temperature: 0.5} # about 100 tokens a question
  computed_questions: # from scene graphs, by the global `question_generators`; no model
    questions_per_diagram: 10 # at most
    # How often a task is drawn where it applies. An unlisted task has 1, and 0 disables one.
    task_weights: {successor: 3, predecessor: 2, edge_direction: 3, position: 2, read_value: 2,
      compare_values: 2, containment: 2, leader_line: 2, order: 2, cut_off: 0.5,
      grounding: 0.6, read_text: 0.4, region: 0.6, proximity: 0.6, unanswerable: 0.2}
    max_task_fraction: 0.2 # of `questions_per_diagram`, for one task on one image
    free_form_fraction: 0.5 # the rest are multiple choice
    pair_fraction: 0.7 # of the questions on an image with a counterfactual, asked of both
    min_confidence: 0.9 # of the elements of a parsed figure that questions refer to
    seed: 0
  labels:
    enabled: true
    pictures_per_diagram: 3 # at most
    pictures_per_label: 2 # at most; each has other letters, and asks the other way round
    questions_per_picture: 4 # at most one for each hidden label
    min_hidden: 3 # labels hidden in one image, which is also the number of options
    max_hidden: 4
    max_width_ratio: 2.0 # widest to narrowest label hidden together, so free space is no clue
    seed: 0
  checks: # what `verifier` is asked about the teacher's questions; the gates below use its answers
    key: true
    blind: true
    calibration_questions: 60 # with known answers; a verifier at chance on them skips `key`
  question_gates:
    distinct_options: true
    min_key_lead: 0.2 # of the key's mean probability over that of the best wrong option
    max_blind_share: 0.2 # of the generated questions that stay
    max_masked_fraction: 0.2 # of the questions on parsed figures, for the task `masked_label`
  held_out_share: 0.15 # of the diagrams with questions, if there is no `benchmark`
  seed: 0 # for shuffling options
