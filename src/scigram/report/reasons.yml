# By table and reason: a plain sentence, then the parameters that decide it.

terms:
  not_weird:
    - It is hardly more common in the curriculum than in everyday language.
    - terminology.filters.min_weirdness
  not_asked: [No question of its lesson uses it., terminology.filters.must_be_asked]
  far_from_topic:
    - Its meaning lies far from that of the topic's other terms.
    - terminology.centroid.max_deviations

relations:
  not_asserted: [Its sentence is a question or has a negation or a hedge.]
  not_self_contained: ["A label depends on another sentence, or on a word such as “some”."]
  ambiguous_list: ["Its list can be read in two ways, as “plant and animal cells” can."]
  vague_label: ["A label names nothing, as “process” does."]
  circular: [Both labels name the same thing.]
  too_long: [A label or a cell is too long for a diagram.]
  malformed: ["A label is not plain words, or the teacher's response could not be read."]
  cut_off: [The teacher ran out of tokens., relations.proposals.sampling.max_tokens]
  quote_not_in_book: [The teacher quoted a sentence that the passage does not have.]
  label_not_in_quote: [The teacher used a label that its quoted sentence does not have.]
  irregular_table: ["Its table has no header, or it is not a number in a column of numbers."]
  unsupported: [The checker does not find that its sentence entails it., relations.min_entailment]
  repeated: [A kept relation of its topic says the same.]

facts:
  cut_off: [The writer ran out of tokens in this line., facts.writing.sampling.max_tokens]
  malformed: [It is not one plain statement., facts.writing.constrain]
  too_short: [It has too few words., facts.screening.min_words]
  too_long: [It has too many words., facts.screening.max_words]
  not_self_contained: ["It points to something outside itself, as “it” or “this figure” does."]
  off_term: [It names too few of the terms that it was written for., facts.screening.min_terms]
  unsupported:
    - The checker is not sure enough that the book's passage says so.
    - facts.selection.min_support
  repeated: [A kept fact has the same words.]
  near_repeated: [A kept fact has nearly the same words., facts.selection.near_repeats]

images:
  contaminated: [It is a copy of a test picture., retrieval.decontamination.enabled]
  duplicate: [Another copy of the picture stands for it., retrieval.duplicates.max_bits]
  not_a_diagram:
    - The classifier takes it for a kind of picture that is not kept, or is too unsure.
    - retrieval.kinds.keep
    - retrieval.kinds.min_probability
  too_few_facts:
    - Too few different facts link to it.
    - retrieval.support.min_facts
    - retrieval.support.min_relevance
  license_not_allowed: [Its licence is unknown or not allowed., retrieval.download.licenses]
  hash_mismatch: [The listed address now serves another file.]
  missing_file: [The lesson points to a file that is not there.]
  unreadable_file: [The file could not be read.]
  remote_figure: ["The lesson's figure lies on the web, and those are not fetched."]
  html_page: [The file is a web page.]
  not_an_image: [The file is in no known picture format.]
  damaged: [The file is broken or cut short.]
  decoder_crashed: [The decoder crashed on the file.]
  blank: [The picture shows nothing.]
  too_small: [The picture is too small to read.]
  icon: [The image is under 200 pixels on each side and has no text., retrieval.kinds.use_text]
  decoration: [The image is an empty grid or an undescribed sketch., retrieval.kinds.use_text]
  too_thin: [The picture is a narrow strip.]
  too_many_pixels: [The picture has too many pixels to decode safely.]
  too_many_bytes: [The file is larger than the downloader's max_bytes or than 1 GB.]
  robots_txt: [The site's robots.txt forbids fetching it.]
  opted_out: [The site asks that it not be indexed or used for AI.]
  private_address: ["Its address is private, and not among the downloader's allowed_hosts."]
  bad_url: [Its address is not a valid web address.]
  too_many_redirects: [Its address redirects too often.]
  timeout: [The download took too long. Raise the downloader's retry_round to try again.]
  cut_off: [The download broke off. Raise the downloader's retry_round to try again.]
  unreachable: [The server could not be reached. Raise the downloader's retry_round to try again.]
  host_unavailable: [The site kept failing. Raise the downloader's retry_round to try again.]
  http: [The server answered with this error status.]

scene_graphs:
  invalid_spec: ["The spec lacks a label or a value, or has an index out of range."]
  unknown_diagram_type: [No renderer draws this type.]
  missing_glyph: [The font lacks a character of its text.]
  does_not_fit: [No layout has room for its content., &resolution scene_graphs.rendering.resolution]
  text_too_small: [Its text is illegible at the student's resolution., *resolution]
  part_too_small: [A labelled part is too small to see., *resolution]
  text_overlap: [Two texts overlap in every layout that was tried.]
  text_clipped: [A text crosses the edge of the image.]
  low_contrast: [A text has too little contrast with its background.]
  line_crosses_text: [A line runs through a text.]
  line_overlap: [Two lines are too close to tell apart.]
  frame_overlap: [A frame overlaps a node that is not its member.]
  render_failed: [Drawing it raised an exception or crashed.]
  parse_failed: [Parsing it raised an exception or crashed.]
  duplicate: [Another scene has the same image.]
  original_rejected: [It is the counterfactual of a rejected scene.]

captions:
  cut_off: [The teacher ran out of tokens., synthesis.captions.sampling.max_tokens]
  looping: [It repeats a sentence or a run of words.]
  too_short: [It has too few words., synthesis.caption_gates.min_words]
  unsupported:
    - Too little is left before the first sentence that the book and the labels do not bear out.
    - synthesis.caption_gates.min_support
  duplicate: [The diagram has this caption already.]

questions:
  cut_off: [The teacher ran out of tokens., synthesis.questions.sampling.max_tokens]
  malformed: [The teacher's reply could not be read as a question.]
  figure_rejected: [The exercise's figure was not kept as a diagram., retrieval.kinds.keep]
  figure_not_needed: [The exercise tests the lesson and can be answered without its figure.]
  overlapping_options:
    - One option repeats or contains another.
    - synthesis.question_gates.distinct_options
  key_not_first:
    - Looking at the diagram, the verifier prefers another option to the key.
    - synthesis.checks.key
  key_unsure:
    - The verifier prefers the key, but its lead over the best wrong option is too small.
    - synthesis.question_gates.min_key_lead
  duplicate: [The diagram has this question already.]
  task_limit:
    - Questions on masked labels have reached their fraction of those on real figures.
    - synthesis.question_gates.max_masked_fraction
  answerable_blind:
    - The verifier answers it without the diagram, and the share of such questions is full.
    - synthesis.question_gates.max_blind_share

test_questions:
  trained_on: [A training question gives its answer away.]

paper_files: &unread
  damaged: [The file is broken.]
  encrypted: [The PDF needs a password.]
  unreadable: [The file could not be read.]
  not understood: [The parser failed on the file.]
  scanned: ["The PDF has no text, so it is probably scanned."]
  garbled text: [The PDF's text does not read as words.]
  no text: [It has no paragraphs.]
  too large: [The file is larger than the parser allows.]
  too many pages: [It has more pages than the parser allows.]
  missing picture: [A picture that MinerU's output names is not there.]
  duplicate: [It is a copy of another file.]

studies:
  <<: *unread
  survey: [The teacher takes it for a survey., &study documents.studies.min_probability]
  position_paper: [The teacher takes it for a position paper., *study]
  tutorial: [The teacher takes it for a tutorial., *study]
  conceptual: [The teacher takes it for a conceptual article., *study]

context_units:
  back_matter: [It stands in a section such as the references or the acknowledgements.]
  too_short: [It has too few words., documents.units.min_words]
  too_long: [It has too many words., documents.units.max_words]
  over_cap: [Its paper has enough units already., documents.units.per_paper]

claims:
  cut_off: [The teacher ran out of tokens., documents.claims.sampling.max_tokens]
  malformed: [The teacher's reply could not be read as claims.]
  over_cap: [Its paragraph has enough claims already., documents.claims.per_unit]
  quote_not_found: [Its quote is not in the paragraph.]
  number_not_in_quote: [It has a number that its quote lacks.]
  duplicate: [The paragraph has this claim already.]
  unsupported:
    - The checker is not sure enough that its quote says so.
    - documents.claim_gates.min_support
  contradicted:
    - The teacher finds that a cited figure or table contradicts it.
    - documents.routing.max_contradiction
  nothing_to_ask: [No question could be made of it., documents.style]

paper_questions:
  cut_off: [The teacher ran out of tokens., documents.reasoning.sampling.max_tokens]
  malformed: [The teacher's reply could not be read as a question.]
  number_not_in_evidence: [Its answer has a number that the evidence lacks.]
  wrong_reference: [It cites another figure or table than its own.]
  location_given_away: [The question names the figure or table to look at.]
  answer_given_away: [The question or the paper's title holds the answer.]
  empty_reasoning: [Its reasoning does not use the evidence.]
  unsupported:
    - The checker is not sure enough that the claim bears out the answer.
    - documents.question_gates.min_support
  duplicate: [The paper has this question already.]

paper_samples:
  too_long: [Even the cut paper does not fit the student's context., documents.context.max_tokens]

paper_test_questions:
  trained_on: [Its paper or picture is among those trained on.]
  duplicate: [The benchmark has a question with this id already.]
  over_cap: [The benchmark has enough questions already., paper_evaluation.answering.max_questions]

ratings:
  other_sample: [The rater's file is about another sample than the current one., review.sample.seed]
  unanswered: [The rater left it open.]
  unread_file: [The file is not a table of ratings in CSV or JSON. Save any ratings in it as CSV and remove it.]
  duplicate: [The same rater gave this answer in another row or file.]

any:
  empty_question: [The question has no text.]
  option_count: [It has fewer than two options or more than seven.]
  key_not_among_options: [Its key names none of its options.]
  missing_image: [Its picture's file is not there.]
  unreadable_image: [Its picture's file is broken.]
  missing_letters: [It asks about letters whose annotation is not there.]
  key_only: ["It has a key but no text, so it can score a file but cannot be asked."]
  test_image: [Its picture is a copy of a test picture.]
  test_question: [A test question has the same words and key.]
  test_split: [Its file marks it as a test or validation question.]
  question_type: [It is neither multiple choice nor true or false.]
  key_offered_twice: [Two of its options are the key.]
