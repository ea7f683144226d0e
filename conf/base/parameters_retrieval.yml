retrieval:
  queries:
    mode: grouped # or per_fact, the paper's way: each fact is a query, and each hit a link
    facts_per_query: 10 # on average; like facts share a query, even across topics
    terms_per_query: 6 # those that the group's facts use most
    suffix: diagram
    results: 20 # a query; the paper took 5
  download:
    # Web images with another licence, or none, are not downloaded. Your own files are exempt.
    # `reusable` is [cc0, public-domain, cc-by, cc-by-sa]. Give such a list, in which a name without
    # a version allows every version, or `any`, which also allows images with no stated licence.
    licenses: reusable
  duplicates:
    max_bits: 8 # images whose perceptual hashes are this close are compared pixel by pixel
  decontamination:
    enabled: true # drop copies of the benchmark's images
  kinds:
    keep: [diagram, chart] # of diagram, chart, photograph, map, artwork and text
    min_probability: 0.4 # of these kinds together; the likeliest kind must be one of them too
    use_text: true # OCR drops icons and decorations, and keeps the book's labelled photographs
  links:
    images_per_fact: 5
    look_weight: 0.25 # SigLIP's fraction of the relevance; shared words have the rest
    topic_bonus: 0.1 # added for a topic's own figures, and for what many of its facts' queries found
  support:
    min_relevance: 0.25 # of a link, from 0 to 1
    min_facts: 5 # links an image needs, unless it is the book's own or on a list of URLs
    max_fact_similarity: 0.75 # facts that are more alike (normalised Levenshtein) count once
