terminology:
  candidates:
    max_words: 3 # a longer noun phrase gives its last words; key terms may be longer
    use_key_terms: true # glossary and marked terms are always kept, and rank first
    # Never part of a term, like spaCy's stop words.
    stop_words: [etc, figure, symbol, term, depending, according, following, given, called, named]
    # Part of a term only where a lesson names it so, or uses the phrase again and again.
    vague_adjectives: [actual, additional, basic, certain, different, enormous, entire, excellent,
      important, individual, numerous, original, particular, possible, previous, significant,
      similar, specific, subsequent, sufficient, typical, usual]
    # Never a term on their own.
    vague_nouns: [answer, case, chapter, diagram, example, fact, illustration, instance,
      introduction, kind, lot, part, question, result, section, side, summary, thing, type, way]
    # Nouns that keep their owner's name, as in "Ohm's law".
    eponyms: [law, principle, rule, theorem, theory, equation, constant, number, disease, syndrome,
      capsule, comet]
  filters:
    min_weirdness: 2 # relative frequency in the curriculum over that in general language
    must_be_asked: false # keep only terms that the lesson's questions use; a test lesson has none
  centroid:
    max_deviations: 1 # above the mean distance to the topic's centroid; null skips the encoder
  score: # weights of the log-odds that a term belongs in its lesson's glossary
    bias: -7.1
    topic_count: 0.2 # this and the next three multiply logarithms
    lesson_count: 0.7
    lesson_share: 0.6 # of the term's uses in the curriculum
    weirdness: 0.25
    named: 2.6 # "... is called X"
    defined: 0.7 # "X is the ..."
    explained: 1.3 # "X, which ..."
    stated: 1.1 # "X is ..."
    opening: 1.1 # a sentence starts with it
    capitalised: -0.7
    titled: 1.4 # a title of the lesson has it
    introduced: 1.1 # no earlier lesson has it
