# Regular expressions for English captions. They ignore case, and a list is an alternation.

# Removed from a text.
numbering:
  - '^(?:fig(?:ure|\.)?|image|picture|table) ?[a-z]?\d[\d.-]*[a-z]?\b[\s.:|–—-]*'
  - '^part \(?[a-h]\)?: (?!.*\bpart \(?[a-h]\b)'
credit:
  - '\((?:photo |image )?(?:credits?|sources?|courtesy)\b.*$'
  - '(?<![^\s.])(?:photo |image )?(?:credits?|sources?) ?:.*$'
  - '(?:©|@@).*$'
  # An attribution after the last sentence, as in "A wave. (J. Doe, Wikimedia Commons)".
  - '(?<=[.!?] )\([^()]*[^.()]\)\.?$'
  - '\([^()]*\b(?:wikimedia|wikipedia|flickr|public domain|cc[ -]by)\b[^()]*\)'
parenthetical_reference:
  - '\((?:(?:see|also|as|shown|in) )*(?:\[link\]|(?:the )?(?:fig(?:ure|\.)|table|chapter)\b)[^()]*\)'
  - '(?:https?://|\bwww\.)\S*[^\s.,;:)]'

# A sentence with one of these is dropped, since it needs other text or another image.
cross_reference:
  - '\[link\]|\b(?:fig(?:ure|\.)|table|chapter|section|equation|page) ?\d'
  - '\b(?:in|from|of|see|to|as|with) the (?:table|text|section|equation|example|exercise)\b'
  - '\b(?:shown|seen|described|given|discussed|mentioned|as|from) (?:above|below|earlier|before)(?! (?:the|a|an|it|them|each|this)\b)'
  - '\b(?:diagram|figure|circuit|graph|image|picture|pictured)s? (?:above|below)(?! (?:the|a|an|it)\b)'
  - '\b(?:previous|preceding|earlier) (?:figure|diagram|image|picture|graph|photo|circuit|chapter)'
  - '\bthe original\b.*\bresistors|^the (?:same|final|simplified)\b'
  - '\.(?:png|jpe?g|gif|svg|webp)\b|\b(?:courtesy|copyright)\b|_{2}'
not_a_description:
  - '[?!]$|\b(?:you|your|we|our|let.s)\b'
  - '^(?:sample|step|image|figure|picture|photo|diagram|graph|chart|illustration|screenshot)(?: \w{1,2})?\.?$'

# Words that describe the image itself.
visual_cue:
  - '\b(?:shows?|shown|showing|depict\w*|illustrat\w*|represent(?:s|ed)?|indicat\w*|label\w*|plot(?:s|ted)?|drawn|highlighted)\b'
  - '\b(?:diagram|figure|graph|chart|drawing|sketch|arrows?|axis|axes|inset|panel|dashed|dotted|shaded)\b'
  - '\b(?:on|at|to) (?:the )?(?:left|right|top|bottom)\b|\((?:left|right|top|bottom)'
  - '\bin (?:red|orange|yellow|green|blue|purple|pink|brown|gr[ae]y|black)\b'
# Statements that the parsed figure can contradict. A `panel_side` captures a letter and a side.
line_chart: ['\bline (?:chart|graph|plot)']
bar_chart: ['\bbar (?:chart|graph|plot)']
pie_chart: ['\bpie (?:chart|graph)']
panel_side:
  - '\(([a-h])\),? (?:on|at) (?:the )?(left|right|top|bottom)\b'
  - '\b(left|right|top|bottom)(?:[ -]hand)? (?:side|panel|part),? \(([a-h])\)'
# The opening of a sentence that depends on the one before it.
continuation:
  - '^(?:it|its|they|their|these|those|such|then|thus|hence|so|but|and|however|therefore|likewise|similarly|also|each|both|here|instead|finally|next|in contrast|as a result|for example|note|notice)\b'
  - '^this (?!(?:\w+ )?(?:figure|diagram|graph|chart|illustration|image|drawing|photo\w*|plot|map)\b)'
  - '^the (?:other|latter|former|remaining|second|third)\b'
# The subject of a citing sentence that says what the figure shows, and its replacement.
citing_description:
  - '^(?:the (?:following |next )?(?:\w+ )?(?:figure|diagram|graph|chart|illustration|picture|image|drawing)|fig(?:ure|\.) ?\d[\d.-]*)(?: below| above)?(?= (?:shows|illustrates|depicts|represents|summari[sz]es|compares) (?!us\b|this\b|another\b))'
citing_subject: The figure
# A citing sentence that is a statement about what the figure shows, once this is removed.
citing_phrase:
  - '^as (?:is )?(?:shown|illustrated) in (?:the figure|fig(?:ure|\.) ?\d[\d.-]*), |^in the (?:following )?(?:figure|diagram), '
  - ',? as (?:is )?(?:shown|illustrated) in (?:the (?:following |next )?(?:figure|diagram)|fig(?:ure|\.) ?\d[\d.-]*?)(?= *[.:]?$)'
abbreviation:
  - '(?:\b(?:e\.g|i\.e|vs|fig|dr|mr|mrs|st|mt|no|approx|ca)|(?<![^\s(])(?-i:[A-Z]\.[A-Z]))\.$'
