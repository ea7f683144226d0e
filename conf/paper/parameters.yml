# The paper's settings, with this project's additions off. conf/base says what each key does.

terminology:
  candidates:
    max_words: 3
    use_key_terms: false
    stop_words: []
    vague_adjectives: []
    vague_nouns: []
    eponyms: []
  filters: {min_weirdness: 2, must_be_asked: true}
  centroid: {max_deviations: 1}

facts:
  planning: {strategy: exhaustive, max_requests: 5000000}
  writing:
    facts_per_request: 50
    words: 12
    show_passage: false
    constrain: false
    sampling: {max_tokens: 1024, temperature: 0.7, top_p: 1.0}
  screening: {min_words: 1, max_words: 1000, min_terms: 0}
  checking: {enabled: false}
  selection: {near_repeats: false}

retrieval:
  queries: {mode: per_fact, suffix: diagram, results: 5}
  download: {licenses: any} # DuckDuckGo states no licences
  duplicates: {max_bits: 0}
  decontamination: {enabled: true}
  kinds:
    keep: [diagram, chart, photograph, map, artwork, text]
    min_probability: 0
    use_text: false
  links: {images_per_fact: 5}
  support: {min_relevance: 0, min_facts: 5, max_fact_similarity: 0.75}

synthesis:
  book_captions: {enabled: false}
  exercises: false
  hints: {max_diagrams: null, labels: false, book_text: false, sentences: 0, facts: 0}
  captions:
    per_diagram: 3
    max_sentences: null
    sampling: {max_tokens: 512, temperature: 0.7, top_p: 0.7}
  caption_gates: {min_words: 0, min_support: null}
  questions:
    per_diagram: 5
    sampling: {max_tokens: 1024, temperature: 0}
  labels: {enabled: false}
  checks: {key: false, blind: false}
  question_gates: {distinct_options: false, min_key_lead: 0, max_blind_share: 1}

synthetic_diagrams: {enabled: false}

scene_graphs:
  parsing: {enabled: false}
