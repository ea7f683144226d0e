# The patterns that find relations in English sentences.
#
# They are regular expressions over a sentence's outline: its lower-case words and punctuation,
# joined by spaces, without adverbs and parentheses, and with each noun phrase replaced by `#N`.
# The groups `source` and `target` hold one noun phrase or a list, and give a relation for each
# pair; `category` is a target that must not be definite ("is the force that"). The group `series`
# gives one for each two neighbours. `verb` or `mover` labels the arrow. `<name>` inserts a macro.

macros:
  noun: '#\d+\b'
  full_noun: '<noun>(?: of <noun>)?' # "bones of the wrist"
  list: '<full_noun>(?: , <full_noun>)*(?: ,)? (?:and|or) <full_noun>'
  nouns: '(?:<list>|<full_noun>)'
  # What may precede a subject, and what may follow an object.
  start: '(?:^(?:, |(?:for|in|during|through|like|unlike) [^,]{1,24} , )?|(?:; |, (?:and|but) |\b(?:while|whereas|because) ))'
  stop: '(?= [.;:—]|$| , (?:which|while|whereas|but|where|so|such as|including|\w+ing|and (?!<noun> [.,]))\b| (?:that|which|when|while|because|and (?!<noun>)\w+s)\b)'
  loose_stop: '(?:<stop>|(?= (?:into|from|by|during|as|through|at|to \w)))'
  # Between a subject and its verb: "is a gland that", "filters blood and", "can".
  link: '(?:(?:is|are) <noun> (?:that|which) |(?:<verbs>) <full_noun> (?:, )?and )?(?:can |will )?(?:then )?'
  named: '(?:<noun> (?:, )?(?:called|known as) )?' # "a green pigment called"
  direct: '(?<!of )(?<!in )(?<!on )(?<!to )(?<!for )(?<!from )(?<!with )(?<!and )' # not after a preposition
  be: '(?:is|are|can be)'
  colon: '(?::|—|, namely|, called|, including|, which are)'
  kinds: '(?:types?|kinds?|classes|categories|groups|varieties)'
  parts: '(?:parts|regions|components|sections|layers|zones|divisions)'
  stages: '(?:stages|phases|steps)'
  year: '(?:(?:in|on) (?:[\w#]+ ){0,2}(?:, )?(?P<value>1[0-9]{3}|20[0-9]{2}))'
  about: '(?:about |around )?'
  percent: '(?P<value>\d+(?:[.,]\d+)?) (?:%|percent)'
  past: '(?:\w+ed|found|made|built|wrote|became|saw|took|began|sent|won|set)'
  moves: '(?:flows?|pass(?:es)?|moves?|travels?|diffuses?|is (?:carried|transferred|pumped))'

patterns:
  kind_of:
    - '(?<!\d of )(?<!\d in )(?P<target><noun>) (?:, )?such as (?P<source><nouns>)(?:<stop>|(?= , (?:are|is|have|can)\b| (?:are|is|have|can)\b))'
    - '<start>(?P<source><nouns>) (?:is|are) (?:all |both )?(?:examples?|<kinds>) of (?P<target><noun>)<stop>'
    - '<start>(?P<source><nouns>) (?:is|are) classified as (?P<target><noun>)<stop>'
    - '<start>(?P<source><noun>) (?:is|are) (?P<category><noun>)(?= (?:that|which|found|located|used|composed|made)\b|(?: \.)?$)'
    - '<direct>(?P<category><noun>) (?:called|known as) (?P<source><noun>)<loose_stop>'
    - '<kinds> of (?P<target><noun>) , such as (?P<source><list>)<stop>'
    - '<start>(?:examples|<kinds>) of (?P<target><noun>) (?:are|include) (?:: )?(?P<source><list>)<stop>'
    - '<kinds> of (?P<target><noun>) <colon> (?P<source><list>)<stop>'
  part_of:
    - '<start>(?P<target><full_noun>) <link>(?:consists? of|<be> (?:composed of|made up of|made of|divided into)) (?:: )?<named>(?P<source><nouns>)(?! :)<stop>'
    - '<start>(?P<target><full_noun>) (?:consists? of|has|have|contains?|<be> (?:composed of|made up of|made of|divided into)) (?:series of )?(?:<parts>|<stages>) (?:<colon>|,) (?P<source><list>)<stop>'
    - '<start>(?P<source><nouns>) (?:is|are|forms?) (?:all )?(?:parts?|components?) of (?P<target><noun>)<stop>'
    - '<start>(?P<source><list>) make up (?P<target><noun>)<stop>'
    - '<start>(?:<parts>|<stages>) of (?P<target><noun>) (?:are|include) (?:: )?(?P<source><list>)<stop>'
  includes:
    - '<start>(?P<source><full_noun>) <link>(?P<verb>includes?|contains?) (?:: )?<named>(?P<target><nouns>)<stop>'
  followed_by:
    - '<start>(?P<source><noun>) (?:(?:is|are) followed by|precedes?) (?P<target><noun>)<stop>'
    - '<start>(?P<target><noun>) (?:follows|(?:comes?|occurs?|begins?) after) (?P<source><noun>)<stop>'
    - '(?P<stages>stages|steps|phases(?! of))(?: of <noun>)? (?:<colon>|are) (?P<series><list>)<stop>'
    - '(?:is|are|with) (?P<series><noun>(?: , (?:and )?(?:then|followed by) <noun>)+(?:(?: , <noun>)* and <noun>)?)<stop>'
  flows_to:
    - '<direct>(?P<mover><noun>) <link><moves> from (?P<source><full_noun>) (?:to|into) (?P<target><full_noun>)<loose_stop>'
  becomes:
    - '<start>(?P<source><full_noun>) <link>(?:becomes?|(?:turns?|changes?|develops?|evolves?|matures?) into|(?:is|are|be) (?:then )?(?:converted|transformed|changed|turned|broken down) (?:into|to)) (?P<target><nouns>)<loose_stop>'
    - '(?:converts?|converting|transforms?|turns?|changes?) (?P<source><noun>) (?:back )?into (?P<target><nouns>)<loose_stop>'
    - '<start>(?P<source><noun>) <link>(?:\w+ and )?(?:cools?|melts?|hardens?|condenses?|freezes?|evaporates?|collapses?) (?:into|to form|and (?:forms?|becomes?)) (?P<target><noun>)<loose_stop>'
  causes:
    - '<start>(?P<source><full_noun>) <link>(?:causes?|leads? to|results? in) (?P<target><nouns>)<stop>'
    - '<start>(?P<target><full_noun>) (?:<be> caused by|results? from) (?P<source><nouns>)<stop>'
  acts_on:
    - '<start>(?P<source><full_noun>) <link>(?P<verb><verbs>) <named>(?P<target><nouns>)<loose_stop>'
    - '<direct>(?P<source><noun>) , which (?:can )?(?P<verb><verbs>) <named>(?P<target><nouns>)<loose_stop>'
    - '<start>(?P<source><noun>) (?P<verb>has|have|lacks?) <named>(?P<target><nouns>)<stop>'
    - '<start>(?P<target><full_noun>) <be> (?P<verb><participles>) by (?P<source><nouns>)<stop>'
  above:
    - '<start>(?P<source><noun>) (?:is|lies|sits|rests|floats) (?:located |found )?(?:above|on top of) (?P<target><noun>)<stop>'
    - '<start>(?P<target><noun>) (?:is|lies|sits) (?:located |found )?(?:below|beneath|under) (?P<source><noun>)<stop>'
    - '^(?:below|beneath|under) (?P<source><noun>) (?:is|lies) (?P<target><noun>)(?= [.,]| that| which)'
    - '^above (?P<target><noun>) (?:is|lies) (?P<source><noun>)(?= [.,]| that| which)'
  surrounds:
    - '<start>(?P<source><noun>) (?:surrounds?|encloses?) (?P<target><noun>)<stop>'
    - '<start>(?P<target><noun>) <be> (?:surrounded|enclosed) by (?P<source><noun>)<stop>'
  quantity: # `shares` is a list of percentages and noun phrases
    - '<start>(?P<source><noun>) (?:makes? up|comprises?|covers?|accounts? for|constitutes?) <about><percent> of (?P<target><full_noun>)<stop>'
    - '^<about><percent> of (?P<target><full_noun>) (?:is|are) (?P<source><noun>)<stop>'
    - '<start>(?P<target><full_noun>) (?:is|contains?|consists? of|is (?:made up|composed|a mixture) of)(?: <noun>)? (?:: )?(?P<shares>(?:<about>\d[\d.,]* (?:%|percent) <noun>(?! and <noun>)(?: ,)?(?: and)? ?)+|(?:<noun> \d[\d.,]* %(?: ,)?(?: and)? ?)+)'
  date:
    - '<start><year> (?:, )?(?:<noun> (?:named|called) |<noun> , )?(?P<name><noun>) (?:, )?(?:was )?<past>\b'
    - '<past> by (?P<name><noun>) <year>\b(?! (?:and|to)\b)'
    - '<past> <year> by (?P<name><noun>)<stop>'
    - '<start>(?P<name><noun>) (?:was )?<past> (?:(?!and |that |who |but )[\w#]+ ){0,6}<year>\b(?! (?:and|to)\b)'

# The forms of the verbs that label arrows: singular, plural and any participle.
verbs:
  - [absorbs, absorb, absorbed]
  - [activates, activate, activated]
  - [affects, affect, affected]
  - [attaches to, attach to]
  - [attracts, attract, attracted]
  - [binds, bind, bound]
  - [blocks, block, blocked]
  - [breaks down, break down, broken down]
  - [captures, capture, captured]
  - [carries, carry, carried]
  - [consumes, consume, consumed]
  - [controls, control, controlled]
  - [covers, cover, covered]
  - [creates, create, created]
  - [depends on, depend on]
  - [detects, detect, detected]
  - [determines, determine, determined]
  - [digests, digest, digested]
  - [dissolves, dissolve, dissolved]
  - [drives, drive, driven]
  - [eats, eat, eaten]
  - [emits, emit, emitted]
  - [enters, enter, entered]
  - [erodes, erode, eroded]
  - [exerts, exert, exerted]
  - [feeds on, feed on]
  - [filters, filter, filtered]
  - [forms, form, formed]
  - [generates, generate, generated]
  - [heats, heat, heated]
  - [holds, hold, held]
  - [increases, increase, increased]
  - [inhibits, inhibit, inhibited]
  - [is measured in, are measured in]
  - [is proportional to, are proportional to]
  - [is stored in, are stored in]
  - [maintains, maintain, maintained]
  - [measures, measure, measured]
  - [needs, need, needed]
  - [orbits, orbit, orbited]
  - [produces, produce, produced]
  - [promotes, promote, promoted]
  - [protects, protect, protected]
  - [provides, provide, provided]
  - [pumps, pump, pumped]
  - [receives, receive, received]
  - [reduces, reduce, reduced]
  - [reflects, reflect, reflected]
  - [regulates, regulate, regulated]
  - [releases, release, released]
  - [removes, remove, removed]
  - [repels, repel, repelled]
  - [requires, require, required]
  - [secretes, secrete, secreted]
  - [stimulates, stimulate, stimulated]
  - [stores, store, stored]
  - [supports, support, supported]
  - [synthesizes, synthesize, synthesized]
  - [transfers, transfer, transferred]
  - [transmits, transmit, transmitted]
  - [transports, transport, transported]
  - [traps, trap, trapped]
  - [triggers, trigger, triggered]
  - [uses, use, used]

# The other verbs of arrows: singular and plural.
other_verbs:
  - [becomes, become]
  - [causes, cause]
  - [contains, contain]
  - [has, have]
  - [includes, include]
  - [lacks, lack]
  - [surrounds, surround]

# For each kind: the label of its arrow, and the statement that the entailment model checks.
kinds:
  kind_of: [example of, "{source} is an example of {target}."]
  part_of: [part of, "{source} is part of {target}."]
  includes: [includes, "{source} {predicate} {target}."]
  followed_by: [then, "{source} comes before {target}."]
  flows_to: [flows to, "{predicate} moves from {source} to {target}."]
  becomes: [becomes, "{source} {predicate} {target}."]
  causes: [causes, "{source} {predicate} {target}."]
  acts_on: [acts on, "{source} {predicate} {target}."]
  above: [above, "{source} is above {target}."]
  surrounds: [surrounds, "{source} {predicate} {target}."]
  quantity: ["%", "About {value:g}{predicate} of {target} is {source}."]
  date: ["", "Something happened with {source} in {value:.0f}."]
# The model cannot infer an order from a list, so it checks only that the list is one of stages.
series_statement: "{source} and {target} are {stages}."
series_noun: parts of a sequence # if the pattern has no group `stages`

# These nouns are matched by the patterns, with their modifiers dropped: "three main types".
pattern_nouns: >-
  type types kind kinds classes categories groups varieties example examples instance part parts
  regions component components sections layers zones divisions stages phases steps series percent
  top
# A noun phrase with one of these words refers to another sentence, or is not general.
dependent_words: >-
  this these those that its their his her our your my no such same former latter following
  previous above first second third last next final remaining additional similar new more less
  most least either neither term word greater higher
# A subject with one of these words is not true of the whole class that its label names.
partial_words: some many certain other another few one several various different specific any
# These are dropped from the start of a label.
modifiers: >-
  a an the each every all both some many several various different certain specific other another
  any few much numerous multiple major basic important typical common particular distinct
  single individual actual entire whole good own
# And these after "the", before a name: "the hormone insulin".
classifiers: hormone hormones element elements enzyme pigment planet mineral
# A label whose head is one of these nouns names nothing.
vague_nouns: >-
  ability absence addition amount analogy answer anything area array aspect base bit case category
  change characteristic class collection combination component concept condition consequence
  consistency copy deal decrease definition detail difference distribution effect end equation event
  evidence example fact feature figure form formula fraction function idea identifier increase
  individual information inner instance interaction issue item kind location lot lots lower majority
  means member mixture name number object one other outer pair part pattern people percent
  phenomenon piece place point portion presence problem property quantity question range
  relationship rest result role section sequence series set shape side situation size something sort
  stage step table term thing threat time turn type unit upper use value variety version way wealth
  word
# These name something only at the end of one of the book's terms: "nervous system".
generic_nouns: >-
  activity day factor group hour level material mechanism method minute model molecule month network
  pathway process product rate reaction region response source structure substance system year
# A sentence with one of these does not assert its relations.
hedges: >-
  not n't never no cannot neither nor if unless whether may might could would suppose imagine
  assume thought believed although except without
