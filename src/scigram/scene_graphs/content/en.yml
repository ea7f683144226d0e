# The words of practice diagrams that are not the book's. None of them makes a claim.
titles: # {number} and {letter} are random
  - Diagram {number}
  - Figure {number}
  - Example {number}
  - Exercise {number}
  - Model {letter}
  - Sample {letter}
  - Worksheet {number}
  - Practice diagram
  - An invented example
numbered: [Step, Stage, Phase, Part, Item, Site, Sample, Group, Trial, Zone, Unit] # "Step 3"
branches: # the labels of the arrows that leave a decision
  - ["yes", "no"]
  - ["Yes", "No"]
  - ["YES", "NO"]
  - ["true", "false"]
  - [pass, fail]
  - [high, low]
  - [more, less]
  - [present, absent]
cells: # the values of one column of a table
  - ["yes", "no"]
  - [high, medium, low]
  - [present, absent]
  - [small, large]
  - [fast, slow]
value_axes:
  - Value
  - Count
  - Amount
  - Score
  - Total
  - Reading
  - Frequency
  - Level
  - Mass (g)
  - Length (cm)
  - Height (m)
  - Time (s)
  - Volume (mL)
  - Energy (J)
  - Speed (m/s)
label_axes: [Category, Name, Type, Item, Label]
ordinal_axes: # the x axis of a chart, with its first value and its possible steps
  - {title: Year, first: [1950, 2015], steps: [1, 2, 5, 10]}
  - {title: Day, first: [0, 1], steps: [1, 2, 5]}
  - {title: Week, first: [1, 1], steps: [1, 2]}
  - {title: Hour, first: [0, 0], steps: [1, 2, 3, 6]}
  - {title: Minute, first: [0, 0], steps: [5, 10, 15]}
  - {title: Trial, first: [1, 1], steps: [1]}
date_axis: Year
force_axis: N
syllables: # of pronounceable nonsense words
  onsets: [b, br, d, dr, f, fl, g, gl, h, j, k, kr, l, m, "n", p, pl, r, s, st, t, tr, v, w, z]
  vowels: [a, e, i, o, u]
  codas: [b, d, k, l, m, "n", p, r, s, t, x, nd, rn, lt]

# The words of diagrams that are true to the book.
book:
  trees: # the title, by the kind of relation
    kind_of: "{name}: examples"
    part_of: "{name}: parts"
    includes: "{name}: what is included"
  parts_title: "{name}: parts (schematic)"
  layers: {above: From top to bottom, surrounds: From outside to inside}
  quantity_title: "{name}: composition"
  quantity_axis: Percent
  date_title: Dates in the text
  cycle_word: cycle # stages in a sentence with this word repeat
  booleans: {"yes": true, "no": false}
