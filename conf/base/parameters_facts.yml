facts:
  planning:
    strategy: budget # or `exhaustive`, the paper's: every set of the terms of a sentence
    requests_per_topic: 14
    max_requests: 750 # in all: topics share it evenly, and a larger exhaustive plan is refused
    max_terms: 3 # in one combination of the budget
    max_sentence_words: 70 # the budget skips longer sentences
    context_sentences: 1 # earlier sentences added to the passage of one that refers back
  writing:
    facts_per_request: 2
    words: 12 # the length that the prompt asks for
    show_passage: true # false is the paper's way: the writer sees the terms alone
    constrain: true # force the reply to be JSON lines
    sampling: {max_tokens: 64, temperature: 0.5, top_p: 1.0} # the paper's is 0.7
  screening:
    min_words: 4
    max_words: 20
    min_terms: 1 # of its combination, that a fact must name
  checking:
    enabled: true # false skips `fact_checker`, and no fact is `unsupported`
  selection:
    min_support: 0.95 # the checker's probability that the passage entails the fact
    near_repeats: true # false rejects exact repeats only
