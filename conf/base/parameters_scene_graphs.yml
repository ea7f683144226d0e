scene_graphs:
  rendering: # synthetic diagrams; `synthetic_diagrams` sets their number and content
    resolution: 512 # the longest side at which the student sees an image; text must be legible at it
  parsing: # real figures
    enabled: true
    counterfactuals: 2 # edited copies of each figure, at most
    proposals: # a strong teacher transcribes each figure, which confirms uncertain labels and arrows
      enabled: false
      sampling: {max_tokens: 2048}
  captions:
    fraction: 1.0 # of the synthetic diagrams, that get an exact caption in Align
