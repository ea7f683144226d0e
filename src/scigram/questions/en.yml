# The English words that parse and grade responses. Entries are regular expressions.

answer_phrases: # what follows one is an answer
  - (?:answer|response|(?:correct|right|best) (?:option|choice))[\s*_]*(?:is\b|:)
  - (?:it|that|this|answer) (?:must|should|has to) be\b
  - (?:so|therefore|thus|hence|choose|pick),? (?=(?:option|choice|letter) )
confirmations: [correct, right, "the (?:correct |right |best )?answer"] # follow "B is"
rejections: [incorrect, wrong, "false", not]
negations: [not, "no", never, neither, nor, cannot, "\\w+n['’]t", except]

articles: [a, an, the]
# With a question's own words, these form a short sentence around an answer.
linking_words: [
  it, its, s, is, are, was, were, be, has, have, this, that, there, they, answer, called, named,
  labeled, labelled, shown, shows, comes, leads, goes, points, to, from, in, "on", at, by, of,
]
polar_answers: ["yes", "no", "true", "false"]
zero_phrases: [none, "(?:is|are|has) no"]
refusals:
  - (?:can ?not|can['’]t|unable to|not possible to|impossible to) (?:be )?(?:tell|told|say|answer|determin|know)
  - (?:not|n['’]t) (?:be )?(?:shown?|visible|given|present|known?|enough|in the|answerable)
  - unanswerable|unknown|no such|insufficient|\A(?:none|nothing)\b

order_phrases: [order, sequence, sort, rank, follow, starting, going, first, from the, path, steps]
count_phrases: [how many, number of]
year_phrases: [year, when, date]
