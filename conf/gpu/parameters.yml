# What differs from conf/base, whose files say what each key does. Every gate stays on.

facts:
  planning: {requests_per_topic: 60, max_requests: 200000}
  writing:
    facts_per_request: 5
    sampling: {max_tokens: 200}

synthesis:
  hints: {max_diagrams: null, facts: 8}
  captions:
    per_diagram: 3
    max_sentences: null
    sampling: {max_tokens: 512}
  caption_gates:
    min_support: null # this teacher sees arrows and positions that no text could bear out
  questions:
    per_diagram: 5

relations:
  proposals: {enabled: true}
