documents:
  # grounded: code cuts claims, answers and reasoning from the paper; the teacher ranks and words.
  # free: SciMDR's way, for a strong teacher, which writes claims, routes, questions and reasoning.
  style: grounded
  studies:
    min_probability: 0.6 # that a paper is an original empirical study; 0 keeps every paper
    held_out_share: 0.15 # of the papers; at least one, if there are two or more
    seed: 0
  units: # a paragraph with the visuals that it cites
    per_paper: 60 # caps the teacher's work; null takes all
    min_words: 12
    max_words: 800
  claims:
    per_unit: 4 # at most
    sampling: {max_tokens: 768} # only `free` writes here
  claim_gates:
    min_support: 0.5 # `fact_checker`'s probability that the quote entails the claim
  routing:
    max_contradiction: 0.5 # the teacher's probability that a cited visual contradicts the claim
  reasoning:
    sampling: {max_tokens: 512}
  question_gates:
    min_support: 0.5 # that the claim entails an answer which the teacher wrote
  context:
    max_tokens: null # of a sample; null is all that `paper_student` can read
    reply_tokens: 320 # kept free for the reply, which is cut off there in evaluation

# `kedro run --pipelines=scimdr`. The keys are those of `training`.
paper_training:
  stages: [single_source, mixed]
  single_source: &stage
    subsets: [vqa, tqa]
    epochs: 1
    batch_size: 8
    projector_learning_rate: 0 # frozen, like the encoder
    lora: {rank: 16, alpha: 32, learning_rate: 1.0e-4}
    gradient_checkpointing: true
  mixed:
    <<: *stage
    subsets: [mqa]
    lora: {rank: 16, alpha: 32, learning_rate: 1.0e-5}

paper_evaluation:
  answering:
    models: [base, tuned] # add single_source to score the first stage too
    max_line_characters: 450 # of the location and the reasoning; then the model must go on
    max_questions: null # of each benchmark, drawn by lot
  judging:
    second_judge: false # true also asks `second_judge`, and reports how far the two agree
