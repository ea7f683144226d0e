# English templates for questions and captions. Keep them short: their tokens are the training cost.
# Slots: {a}, {b} and {c} are texts in the image; {diagram}, {noun} and {nouns} come from
# `diagram_types`; {term} from `terms`. Only explanations have {answer} and {detail}.
# A question that the book could answer must refer to the image, since a counterfactual shares it.

diagram_types:
  figure: {names: [figure, diagram, image, picture], nouns: [[label, labels]]}
  chain: {names: [diagram, figure, sequence], nouns: [[step, steps], [stage, stages], [item, items]]}
  cycle: {names: [cycle, diagram, figure], nouns: [[stage, stages], [step, steps], [item, items]]}
  tree: {names: [tree, diagram, chart, figure], nouns: [[item, items], [node, nodes]]}
  network: {names: [diagram, network, figure], nouns: [[item, items], [node, nodes]]}
  flow_chart: {names: [flow chart, flowchart, diagram], nouns: [[step, steps], [node, nodes]]}
  parts: {names: [diagram, figure, drawing], nouns: [[label, labels]]}
  layers: {names: [diagram, figure, cross-section], nouns: [[layer, layers]]}
  venn: {names: [Venn diagram, diagram], nouns: [[item, items]]}
  table: {names: [table], nouns: [[row, rows]]}
  bar_chart: {names: [chart, bar chart, graph], nouns: [[category, categories]]}
  line_chart: {names: [chart, graph, line graph], nouns: [[x-axis label, x-axis labels]]}
  pie_chart: {names: [chart, pie chart], nouns: [[slice, slices], [sector, sectors]]}
  timeline: {names: [diagram, figure], nouns: [[item, items], [entry, entries]]}
  circuit: {names: [circuit, diagram], nouns: [[label, labels]]}
  forces: {names: [diagram, force diagram], nouns: [[force, forces]]}

# An answer uses the first of each list. A question uses any.
terms:
  and: [and]
  affirmative: ["Yes"]
  negative: ["No"]
  unanswerable: [Not shown]
  up: [up]
  down: [down]
  left: [left]
  right: [right]
  up_of: [above, higher than]
  down_of: [below, lower than]
  left_of: [to the left of, left of]
  right_of: [to the right of, right of]
  up_side: [above]
  down_side: [below]
  left_side: [to the left]
  right_side: [to the right]
  up_most: [highest, nearest the top, closest to the top]
  down_most: [lowest, nearest the bottom, closest to the bottom]
  left_most: [farthest left, furthest to the left, nearest the left edge]
  right_most: [farthest right, furthest to the right, nearest the right edge]
  up_half: [top]
  down_half: [bottom]
  left_half: [left]
  right_half: [right]
  up_left: [top left, upper left]
  up_right: [top right, upper right]
  down_left: [bottom left, lower left]
  down_right: [bottom right, lower right]
  greater: [greater, higher, larger]
  smaller: [smaller, lower]
  largest: [largest, highest, greatest]
  smallest: [smallest, lowest]
  rises: [rises]
  falls: [falls]
  peaks: ["rises, then falls"]
  dips: ["falls, then rises"]
  top_to_bottom_forward_first: [at the top, highest, on top]
  top_to_bottom_forward_next: [directly below, just under, immediately beneath]
  top_to_bottom_forward_rank: [from the top]
  top_to_bottom_forward_earlier: [higher, nearer the top]
  top_to_bottom_backward_first: [at the bottom, lowest]
  top_to_bottom_backward_next: [directly above, just above, immediately over]
  top_to_bottom_backward_rank: [from the bottom]
  top_to_bottom_backward_earlier: [lower, nearer the bottom]
  left_to_right_forward_first: [leftmost, at the far left]
  left_to_right_forward_next: [directly right of, just to the right of]
  left_to_right_forward_rank: [from the left]
  left_to_right_forward_earlier: [farther left, more to the left]
  left_to_right_backward_first: [rightmost, at the far right]
  left_to_right_backward_next: [directly left of, just to the left of]
  left_to_right_backward_rank: [from the right]
  left_to_right_backward_earlier: [farther right, more to the right]
  outside_to_inside_forward_first: [outermost, on the outside]
  outside_to_inside_forward_next: [directly inside, just inside]
  outside_to_inside_forward_rank: [from the outside]
  outside_to_inside_forward_earlier: [farther out, nearer the outside]
  outside_to_inside_backward_first: [innermost, at the center]
  outside_to_inside_backward_next: [directly outside, just outside]
  outside_to_inside_backward_rank: [from the center, from the inside]
  outside_to_inside_backward_earlier: [farther in, nearer the center]
  time_forward_first: [earliest, first in time]
  time_forward_next: [right after, immediately after]
  time_forward_rank: [from the earliest]
  time_forward_earlier: [earlier, first in time]
  time_backward_first: [latest, last in time]
  time_backward_next: [right before, immediately before]
  time_backward_rank: [from the latest]
  time_backward_earlier: [later, more recent]
  scale_forward_first: [lowest in value, at the smallest value]
  scale_forward_next: [next higher in value than, next larger in value than]
  scale_forward_rank: [from the smallest value]
  scale_forward_earlier: [lower in value, smaller in value]
  scale_backward_first: [highest in value, at the largest value]
  scale_backward_next: [next lower in value than, next smaller in value than]
  scale_backward_rank: [from the largest value]
  scale_backward_earlier: [higher in value, larger in value]
  arrows_forward_rank: [along the arrows, following the arrows]
  arrows_forward_earlier: [earlier along the arrows, reached first by following the arrows]
  arrows_backward_rank: [from the end of the arrows]
  arrows_backward_earlier: [later along the arrows, reached last by following the arrows]

questions:
  successor:
    explanation: An arrow points from {a} to {answer}.
    if_absent: No arrow leaves {a}.
    templates:
    - What does the arrow from {a} point to?
    - Where does the arrow from {a} lead?
    - In the {diagram}, what comes right after {a}?
    - Which {noun} follows {a} in this {diagram}?
    - Follow the arrow out of {a}. What do you reach?
    - What does {a} lead to in the {diagram}?
    - According to the {diagram}, what is next after {a}?
    - An arrow leaves {a}. Where does it end?
    - Name the {noun} that {a} points to.
  successor_among:
    explanation: An arrow points from {a} to {answer}.
    templates:
    - Which of these does an arrow from {a} point to?
    - In the {diagram}, {a} leads directly to which of these?
    - Which of these receives an arrow from {a}?
    - An arrow goes from {a} to which of these?
    - Which of these comes directly after {a} in the {diagram}?
  predecessor:
    explanation: An arrow points from {answer} to {a}.
    if_absent: No arrow points to {a}.
    templates:
    - Where does the arrow into {a} come from?
    - Which {noun} has an arrow pointing to {a}?
    - In the {diagram}, what comes right before {a}?
    - Which {noun} precedes {a} in this {diagram}?
    - What leads directly to {a} in the {diagram}?
    - An arrow ends at {a}. Where does it start?
    - According to the {diagram}, what is just before {a}?
    - Trace the arrow into {a} backward. What do you reach?
    - Name the {noun} that points to {a}.
  predecessor_among:
    explanation: An arrow points from {answer} to {a}.
    templates:
    - Which of these has an arrow pointing to {a}?
    - In the {diagram}, which of these leads directly to {a}?
    - "{a} receives an arrow from which of these?"
    - Which of these sends an arrow to {a}?
    - Which of these comes directly before {a} in the {diagram}?
  arrow_exists:
    if_true: The arrow points from {a} to {b}.
    if_false: The arrow points from {b} to {a}.
    templates:
    - Is there an arrow from {a} to {b}?
    - Does an arrow point from {a} to {b}?
    - Does {a} point to {b}?
    - In the {diagram}, does {a} lead directly to {b}?
    - Does {b} receive an arrow from {a}?
    - Does the {diagram} show {a} -> {b}?
    - Does an arrow start at {a} and end at {b}?
  arrow_points:
    if_true: The arrow points from {a} to {b}.
    if_false: The arrow points from {b} to {a}.
    templates:
    - Does the arrow between them go from {a} to {b}?
    - An arrow joins {a} and {b}. Does it point to {b}?
    - An arrow joins {b} and {a}. Does it start at {a}?
    - Does the arrow run from {a} to {b}, not the reverse?
  arrow_head:
    explanation: The arrow points from {a} to {b}.
    templates:
    - Which does the arrow between {a} and {b} point to?
    - An arrow joins {a} and {b}. Which is at its head?
    - Is the arrowhead between {a} and {b} at {a} or at {b}?
    - Where does the arrow between {a} and {b} end?
    - Of {a} and {b}, which is pointed to by the other?
  arrow_tail:
    explanation: The arrow points from {a} to {b}.
    templates:
    - Where does the arrow between {a} and {b} start?
    - An arrow joins {a} and {b}. Which is at its tail?
    - Of {a} and {b}, which points to the other?
    - Which does the arrow between {a} and {b} come from?
    - Which leads directly to the other in the {diagram}, {a} or {b}?
  orientation_between:
    explanation: The arrow runs {answer} from {a} to {b}.
    templates:
    - Does the arrow between {a} and {b} point up, down, left or right?
    - Which way does the arrow between {a} and {b} point?
    - An arrow joins {a} and {b}. In which direction does it point?
  orientation_from:
    explanation: The arrow that leaves {a} runs {answer}.
    templates:
    - Which way does the arrow from {a} point?
    - In which direction does the arrow that leaves {a} go?
    - Does the arrow out of {a} go up, down, left or right?
  orientation_only:
    explanation: The arrow runs {answer}.
    templates:
    - Which way does the arrow point?
    - In which direction is the arrow pointing?
    - Does the arrow point up, down, left or right?
  source:
    explanation: No arrow points to {answer}.
    templates:
    - Which {noun} comes first in the {diagram}?
    - Where do the arrows start?
    - Which {noun} has no arrow pointing to it?
    - Following the arrows, what is the starting point?
    - What does this {diagram} begin with?
  source_among:
    explanation: No arrow points to {answer}.
    templates:
    - Which of these has no arrow pointing to it?
    - Which of these has only outgoing arrows?
    - Which of these is a starting point of the arrows?
  sink:
    explanation: No arrow leaves {answer}.
    templates:
    - Which {noun} comes last in the {diagram}?
    - Where do the arrows finally lead?
    - Which {noun} has no arrow leaving it?
    - Following the arrows, what is the end point?
    - What does this {diagram} end with?
  sink_among:
    explanation: No arrow leaves {answer}.
    templates:
    - Which of these has no arrow leaving it?
    - Which of these has only incoming arrows?
    - Which of these is an end point of the arrows?
  is_not_source:
    if_true: An arrowhead is at {a}.
    if_false: No arrowhead is at {a}.
    templates:
    - Does any arrow point to {a}?
    - Is there an arrowhead at {a}?
    - Does an arrow end at {a}?
    - Does {a} have an incoming arrow?
  is_not_sink:
    if_true: An arrow starts at {a}.
    if_false: No arrow starts at {a}.
    templates:
    - Does any arrow leave {a}?
    - Does an arrow start at {a}?
    - Does {a} point to anything?
    - Does {a} have an outgoing arrow?
  arrow_text:
    explanation: The arrow from {a} to {b} is labeled {answer}.
    if_absent: The arrow from {a} to {b} has no label.
    templates:
    - What is written on the arrow between {a} and {b}?
    - What labels the arrow that joins {a} and {b}?
    - Read the text on the arrow between {a} and {b}.
    - How is the arrow between {a} and {b} labeled?
  line_text:
    explanation: The line between {a} and {b} is labeled {answer}.
    templates:
    - What is written on the line between {a} and {b}?
    - What labels the link between {a} and {b}?
    - How is the line that joins {a} and {b} labeled?
  branch:
    explanation: The arrow labeled {b} points from {a} to {answer}.
    templates:
    - From {a}, where does the arrow labeled {b} lead?
    - Follow the {b} arrow from {a}. What do you reach?
    - What does the arrow marked {b} from {a} point to?
    - At {a}, take the branch labeled {b}. What is next?
  neighbor_among:
    explanation: A line joins {a} and {answer}.
    templates:
    - Which of these is directly connected to {a}?
    - Which of these is linked straight to {a} in the {diagram}?
    - A line or arrow joins {a} to which of these?
    - Which of these shares a link with {a}?
  is_neighbor:
    if_true: A line joins {a} and {b}.
    if_false: No single line joins {a} and {b}.
    templates:
    - Are {a} and {b} directly connected in the {diagram}?
    - Does one line or arrow join {a} and {b}?
    - Is there a direct link between {a} and {b}?
    - Is {a} linked directly with {b}, in either direction?
  distance:
    explanation: The shortest path is {detail}.
    templates:
    - How many arrows are on the shortest path from {a} to {b}?
    - At least how many arrows must you follow from {a} to {b}?
    - What is the fewest arrows that lead from {a} to {b}?
  is_reachable:
    if_true: The path is {detail}.
    if_false: No path of arrows leads from {a} to {b}.
    templates:
    - Following the arrows, can you get from {a} to {b}?
    - Is there a path of arrows from {a} to {b}?
    - In the {diagram}, does {a} eventually lead to {b}?
    - Can {b} be reached from {a} along the arrows?
  two_steps:
    explanation: The path is {detail}.
    templates:
    - Follow two arrows from {a}. Where are you?
    - In the {diagram}, what is two steps after {a}?
    - Start at {a} and move two arrows forward. What do you reach?
    - Which {noun} is two arrows on from {a}?
  intermediate:
    explanation: The path is {detail}.
    templates:
    - Following the arrows, what lies between {a} and {b}?
    - What do the arrows pass through from {a} to {b}?
    - "Complete the path shown: {a} -> ? -> {b}"
    - In the {diagram}, {a} leads to {b} by way of what?
  cut_off:
    explanation: Every path from {a} to {answer} passes through {b}.
    templates:
    - If {b} is removed, which of these can no longer be reached from {a}?
    - Without {b}, the arrows from {a} no longer reach which of these?
    - Removing {b} from the {diagram} cuts which of these off from {a}?
  is_retained:
    if_true: A path from {a} to {c} avoids {b}.
    if_false: Every path from {a} to {c} passes through {b}.
    templates:
    - If {b} is removed, do arrows still lead from {a} to {c}?
    - Can you follow arrows from {a} to {c} without passing {b}?
    - Without {b}, is {c} still reachable from {a}?
  count_labels:
    explanation: "There are {answer}: {detail}."
    templates:
    - How many {nouns} are in the {diagram}?
    - How many {nouns} are shown?
    - Count the {nouns}.
    - How many {nouns} does this {diagram} have?
    - What is the number of {nouns} shown?
  count_rows:
    explanation: "There are {answer}: {detail}."
    templates:
    - How many rows does the table have, without the header?
    - Not counting the header, how many rows are there?
    - Count the rows below the header.
  count_series:
    explanation: "There are {answer}: {detail}."
    templates:
    - How many data series are plotted?
    - How many series does the {diagram} show?
    - Count the series in this {diagram}.
  count_groups:
    explanation: "There are {answer}: {detail}."
    templates:
    - How many named groups are outlined?
    - How many labeled groups does the {diagram} have?
    - Count the outlined groups.
  count_members:
    explanation: "{a} contains {detail}."
    templates:
    - How many {nouns} are inside {a} in total?
    - In all, how many {nouns} are drawn within {a}?
    - Count all the {nouns} enclosed by {a}.
  count_bars:
    explanation: The chart has {answer} bars.
    templates: ["How many bars are there?", "Count the bars.", "How many bars does the {diagram} show?"]
  count_arrows:
    explanation: The number of arrows is {answer}.
    templates:
    - How many arrows are in the {diagram}?
    - Count the arrows.
    - How many arrows are drawn?
    - How many arrows connect the {nouns}?
  count_outgoing:
    explanation: The number of arrows that leave {a} is {answer}.
    templates:
    - How many arrows leave {a}?
    - How many arrows start at {a}?
    - Count the arrows going out of {a}.
    - How many {nouns} does {a} point to?
  count_incoming:
    explanation: The number of arrows that point to {a} is {answer}.
    templates:
    - How many arrows point to {a}?
    - How many arrows end at {a}?
    - Count the arrows going into {a}.
    - How many {nouns} point to {a}?
  count_neighbors:
    explanation: The number of lines at {a} is {answer}.
    templates:
    - How many {nouns} are directly connected to {a}?
    - How many {nouns} are linked directly with {a}?
    - Count the {nouns} joined directly to {a}.
  order_first:
    explanation: "{answer} is {term}."
    templates:
    - Which {noun} is {term} in the {diagram}?
    - In this {diagram}, what is {term}?
    - Name the {noun} shown {term}.
  order_next:
    explanation: "{answer} is {term} {a}."
    templates:
    - Which {noun} is {term} {a} in the {diagram}?
    - In this {diagram}, what is {term} {a}?
    - What is shown {term} {a}?
  order_rank_2:
    explanation: &rank The order {term} is {detail}.
    templates:
    - Which {noun} is second {term}?
    - What is shown second {term}?
    - Counting {term}, name {noun} number 2.
  order_rank_3:
    explanation: *rank
    templates:
    - Which {noun} is third {term}?
    - What is shown third {term}?
    - Counting {term}, name {noun} number 3.
  order_rank_4:
    explanation: *rank
    templates:
    - Which {noun} is fourth {term}?
    - What is shown fourth {term}?
    - Counting {term}, name {noun} number 4.
  order_earlier:
    explanation: Of the two, {answer} is {term}.
    templates:
    - In the {diagram}, which is {term}, {a} or {b}?
    - Of {a} and {b}, which is {term} in this {diagram}?
    - "Which is {term} here: {a} or {b}?"
  side:
    explanation: &side Relative to {b}, {a} is written {answer}.
    templates:
    - Where is the label {a} relative to {b}?
    - Seen from the label {b}, where is {a} written?
    - Where is {a} written, compared with {b}?
  side_x:
    explanation: *side
    templates:
    - Is the label {a} to the left or to the right of {b}?
    - Is {a} written to the right or to the left of {b}?
    - On which side of the label {b} is {a}, left or right?
  side_y:
    explanation: *side
    templates:
    - Is the label {a} above or below {b}?
    - Is {a} written below or above {b}?
    - Does the text {a} appear above or below {b}?
  is_on_side:
    if_true: "{a} is written {term} {b}."
    if_false: "{b} is written {term} {a}."
    templates:
    - Is the label {a} {term} {b}?
    - Is {a} written {term} {b}?
    - In the {diagram}, is the text {a} {term} {b}?
  side_among:
    explanation: "{answer} is written {term} {a}."
    templates:
    - Which of these labels is {term} {a}?
    - Which of these is written {term} {a}?
    - Which of these labels appears {term} {a} in the {diagram}?
  extreme:
    explanation: "{answer} is written {term}."
    templates:
    - Which {noun} is written {term}?
    - Name the {noun} written {term} in the {diagram}.
    - Of all the {nouns}, which is printed {term}?
  extreme_among:
    explanation: Of these, {answer} is written {term}.
    templates:
    - Which of these labels is {term}?
    - Which of these is written {term} in the {diagram}?
    - Of these labels, which appears {term}?
  nearest:
    explanation: "{answer} is written nearest to {a}."
    templates:
    - Which {noun} is written closest to {a}?
    - Name the {noun} printed nearest to {a}.
    - Which other {noun} is written nearest {a}?
  nearest_among:
    explanation: Of these, {answer} is written nearest to {a}.
    templates:
    - Which of these labels is closest to the label {a}?
    - Which of these is written nearest to {a}?
    - Of these labels, which is nearest the text {a}?
  quadrant:
    explanation: "{a} is written in the {answer} quarter."
    templates:
    - In which quarter of the image is the label {a}?
    - Which quadrant of the image has the text {a}?
    - Toward which corner of the image is {a} written?
  half_x:
    explanation: &half "{a} is written in the {answer} half."
    templates:
    - Is the label {a} in the left or right half of the image?
    - Is {a} written on the right or the left of the image?
    - Which side of the image has the text {a}, left or right?
  half_y:
    explanation: *half
    templates:
    - Is the label {a} in the top or bottom half of the image?
    - Is {a} written nearer the bottom or the top of the image?
    - Which half of the image has the text {a}, top or bottom?
  in_quadrant:
    explanation: "{answer} is written in the {term} quarter."
    templates:
    - Which of these labels is in the {term} of the image?
    - Which of these is written in the {term} quarter?
    - Which of these appears toward the {term}?
  member:
    explanation: "{answer} is inside {a}."
    templates:
    - Which of these is inside {a} in the {diagram}?
    - In the {diagram}, which of these belongs to {a}?
    - Which of these is drawn within {a}?
    - "{a} contains which of these?"
  member_only:
    explanation: "{answer} is inside {a} and no other set."
    templates:
    - Which of these is shown only in {a}?
    - In the {diagram}, which of these belongs to {a} alone?
    - Which of these is inside {a} and no other set?
  member_both:
    explanation: "{answer} is where {a} and {b} overlap."
    templates:
    - Which of these is shown in both {a} and {b}?
    - Which of these lies where {a} and {b} overlap?
    - In the {diagram}, which of these do {a} and {b} share?
  is_member:
    if_true: "{a} is inside {b}."
    if_false: "{a} is outside {b}."
    templates:
    - Is {a} drawn inside {b}?
    - In the {diagram}, does {a} belong to {b}?
    - Does {b} contain {a}?
    - Is {a} shown within {b}?
  container:
    explanation: "{a} is inside {answer}."
    templates:
    - Which group is {a} drawn in?
    - In the {diagram}, which group does {a} belong to?
    - Which group contains {a}?
  value:
    explanation: "{a} is marked {answer}."
    templates:
    - What is the value for {a} in the {diagram}?
    - What value is shown for {a}?
    - Read the value for {a}.
    - According to the {diagram}, what is the figure for {a}?
  value_of_series:
    explanation: "{b} at {a} is marked {answer}."
    templates:
    - What is the value of {b} for {a} in the {diagram}?
    - What value is shown for {b} at {a}?
    - Read the {b} value for {a}.
  estimate:
    explanation: On the axis, {a} is at about {answer}.
    templates:
    - About what value does the {diagram} show for {a}?
    - Estimate the value for {a} from the axis.
    - Roughly what is the plotted value for {a}?
    - What value does the {diagram} give for {a}?
  estimate_of_series:
    explanation: On the axis, {b} at {a} is about {answer}.
    templates:
    - About what value is shown for {b} at {a}?
    - Estimate {b} for {a} from the axis.
    - What is the value of {b} for {a} in the {diagram}?
  cell_of_series:
    explanation: Row {a} has {answer} in column {b}.
    templates:
    - What is in row {a}, column {b}?
    - What does the table give for {a} under {b}?
    - Look up {b} for {a} in the table.
    - According to the table, what is the {b} entry of {a}?
  date:
    explanation: "{a} is marked at {answer}."
    templates:
    - At what value is {a} marked?
    - What number does the {diagram} give for {a}?
    - Read the value shown for {a}.
  magnitude:
    explanation: The arrow {a} is marked {answer}.
    templates:
    - How large is the force {a} in the {diagram}?
    - What magnitude is shown for {a}?
    - Read the size of the force {a}.
  value_owner:
    explanation: "{answer} is marked {c}."
    templates:
    - Which {noun} is marked {c}?
    - In the {diagram}, what has the value {c}?
    - Which {noun} is shown with {c}?
  value_owner_of_series:
    explanation: "{answer} has {c} for {b}."
    templates:
    - Which {noun} shows {c} for {b}?
    - In the {diagram}, {b} is {c} for which {noun}?
    - Under {b}, which {noun} is given {c}?
  compare:
    explanation: "{a} has a greater value than {b}."
    templates:
    - In the {diagram}, which has the {term} value, {a} or {b}?
    - Of {a} and {b}, which is shown with the {term} value?
    - "Which value is {term} here: {a} or {b}?"
  compare_of_series:
    explanation: "{c} is greater for {a} than for {b}."
    templates:
    - In the {diagram}, is {c} {term} for {a} or for {b}?
    - Of {a} and {b}, which shows the {term} value of {c}?
  compare_at:
    explanation: The value is greater at {a} than at {b}.
    templates:
    - In the {diagram}, is the value {term} at {a} or at {b}?
    - Is the plotted value {term} at {a} or at {b}?
  compare_at_of_series:
    explanation: "{c} is greater at {a} than at {b}."
    templates:
    - In the {diagram}, is {c} {term} at {a} or at {b}?
    - Is the value shown for {c} {term} at {a} or at {b}?
  rank:
    explanation: "{answer} has the {term} value."
    templates:
    - For which {noun} is the {term} value shown?
    - For which {noun} is the value {term} in the {diagram}?
    - Name the {noun} where the value shown is {term}.
    - Where is the value {term} in this {diagram}?
  rank_among:
    explanation: Of these, {answer} has the {term} value.
    templates:
    - For which of these is the value shown {term}?
    - In the {diagram}, for which of these is the value {term}?
  rank_of_series:
    explanation: "{c} is {term} for {answer}."
    templates:
    - For which {noun} is {c} shown {term}?
    - In the {diagram}, where is {c} {term}?
  rank_of_series_among:
    explanation: Of these, {c} is {term} for {answer}.
    templates:
    - For which of these is the value shown for {c} {term}?
    - In the {diagram}, for which of these is {c} {term}?
  rank_series:
    explanation: At {c}, {answer} has the {term} value.
    templates:
    - Which series shows the {term} value at {c}?
    - For {c}, which series is {term} in the {diagram}?
  rank_series_among:
    explanation: Of these, {answer} has the {term} value at {c}.
    templates:
    - Which of these shows the {term} value at {c}?
    - For {c}, which of these is {term} in the {diagram}?
  change:
    explanation: The line {answer} from {a} to {b}.
    templates:
    - Does the line rise or fall from {a} to {b}?
    - From {a} to {b}, does the plotted value fall or rise?
  change_of_series:
    explanation: The line {c} {answer} from {a} to {b}.
    templates:
    - Does the line for {c} rise or fall from {a} to {b}?
    - In the {diagram}, does {c} fall or rise between {a} and {b}?
  course:
    explanation: From left to right, the line {answer}.
    templates:
    - What does the line do from left to right?
    - Which best describes the trend shown?
  course_of_series:
    explanation: From left to right, the line {c} {answer}.
    templates:
    - What does the line for {c} do from left to right?
    - Which best describes the plotted trend of {c}?
  legend:
    explanation: "{a} is drawn in {answer}."
    templates:
    - Which color stands for {a}?
    - What color is used for {a} in the {diagram}?
    - In what color is {a} plotted?
  legend_owner:
    explanation: "{answer} is drawn in {value}."
    templates:
    - What does {value} stand for in the {diagram}?
    - What is plotted in {value}?
    - What does the color {value} represent here?
  color:
    explanation: "{a} is drawn in {answer}."
    templates:
    - What color is the {noun} {a} drawn in?
    - Which color marks {a} in the {diagram}?
    - In what color is {a} shown?
  color_owner:
    explanation: "{answer} is drawn in {value}."
    templates:
    - Which {noun} is colored {value}?
    - What is shown in {value}?
    - Name the {noun} drawn in {value}.
  shape:
    explanation: "The shape of {a} is: {answer}."
    templates:
    - What shape is drawn for {a}?
    - Which shape is labeled {a}?
    - What shape does {a} have in the {diagram}?
  shape_owner:
    explanation: The {value} is labeled {answer}.
    templates:
    - Which label goes with the {value} shape?
    - What does the {value} say?
    - Which {noun} has the {value} shape?
  kind:
    explanation: The symbol at {a} is that of the {answer}.
    templates:
    - What kind of component is labeled {a}?
    - Which symbol is drawn at {a}?
    - In the {diagram}, what type of part is {a}?
  kind_owner:
    explanation: The {value} is labeled {answer}.
    templates:
    - Which label is on the {value} symbol?
    - How is the {value} labeled?
    - Which label marks the {value}?
  part_color:
    explanation: The line from {a} ends on the {answer} part.
    templates:
    - What color is the part labeled {a}?
    - The line from {a} ends on which color?
    - What color does the label {a} point to?
  part_color_owner:
    explanation: The line from {answer} ends on the {value} part.
    templates:
    - Which label points to the {value} part?
    - How is the {value} part labeled?
    - Which label's line ends on {value}?
  part_shape:
    explanation: The line from {a} ends on the {answer}.
    templates:
    - What shape is the part labeled {a}?
    - The line from {a} ends on which shape?
    - What shape does the label {a} point to?
  part_shape_owner:
    explanation: The line from {answer} ends on the {value}.
    templates:
    - Which label points to the {value}?
    - How is the {value} labeled?
    - Which label's line ends on the {value}?
  anchor_owner:
    explanation: The line from {answer} ends at {value}.
    templates:
    - Which label's line ends at {value} (x, y in percent)?
    - Which label points to the spot {value} (x, y in percent)?
  anchor_extreme:
    explanation: Of these, the line from {answer} ends {term}.
    templates:
    - Which of these labels has the line that ends {term}?
    - Which of these points to the spot that is {term}?
  locate:
    explanation: "{a} is written at {answer}."
    templates:
    - Give the bounding box of the text {a}.
    - Locate the label {a} with a bounding box.
    - Where is {a} written? Give its box.
    - Find the text {a} and give its bounding box.
  box_text:
    explanation: "{answer} is written at {value}."
    templates:
    - What is written in the box {value}?
    - Read the text at {value}.
    - Which label is at {value}?
    - What does the region {value} say?
  title:
    explanation: The title is {answer}.
    if_absent: The {diagram} has no title.
    templates:
    - What is the title of the {diagram}?
    - Read the title.
    - What heading does this {diagram} have?
  x_axis:
    explanation: The horizontal axis is titled {answer}.
    templates:
    - What is the title of the horizontal axis?
    - What does the x-axis show?
    - Read the title of the x-axis.
  y_axis:
    explanation: The vertical axis is titled {answer}.
    templates:
    - What is the title of the vertical axis?
    - What does the y-axis show?
    - Read the title of the y-axis.
  completion:
    explanation: One label reads {answer}.
    templates:
    - Which label starts with "{value}"?
    - Read the label that begins with "{value}".
    - One label starts "{value}". What does it say?
  list_arrows:
    explanation: Each arrow is listed from its tail to its head.
    templates:
    - List every arrow as A -> B.
    - Write all the arrows in the form A -> B.
    - What are the arrows? Give each as A -> B.
    - Transcribe the arrows of the {diagram} as A -> B.
  list_chain:
    explanation: The arrows run through them in this order.
    templates:
    - List the {nouns} in the order of the arrows.
    - Follow the arrows and name each {noun}.
    - What order do the arrows give, first to last?
  list_labels:
    explanation: This is their order {term}.
    templates:
    - List the {nouns} shown, starting {term}.
    - Read the {nouns} in order {term}.
    - Name every {noun} in the {diagram}, going {term}.
  list_members:
    explanation: These are inside {a}.
    templates:
    - List everything drawn inside {a}.
    - Name all the {nouns} shown within {a}.
  list_values:
    explanation: Each value is printed in the {diagram}.
    templates:
    - List each {noun} with the value shown.
    - Read every {noun} and its value.
  list_series:
    explanation: Each entry of {a} is printed in the {diagram}.
    templates:
    - List each {noun} with its entry for {a}.
    - Read off {a} for every {noun}.

# {items} is an enumeration. Each sentence says what is drawn, never that it is true.
captions:
  title: ['The {diagram} is titled "{a}".', 'The title of this {diagram} is "{a}".', 'This {diagram} has the heading "{a}".']
  x_axis: ['The horizontal axis is labeled "{a}".', 'The x-axis shows "{a}".']
  y_axis: ['The vertical axis is labeled "{a}".', 'The y-axis shows "{a}".']
  sequence:
  - Starting {term}, the {diagram} shows {items}.
  - In order {term}, the {nouns} are {items}.
  - The {nouns} of this {diagram}, going {term}, are {items}.
  all_labels:
  - "The {diagram} shows {count} {nouns}: {items}."
  - "There are {count} {nouns} in this {diagram}: {items}."
  - The {nouns} in the {diagram} are {items}.
  some_labels:
  - The labels in the {diagram} include {items}.
  - The text in this {diagram} includes {items}.
  - This {diagram} is labeled with {items}.
  series: ["The series plotted are {items}.", "It compares the series {items}."]
  columns: ["Its columns include {items}.", "It has columns headed {items}."]
  chain:
  - Arrows lead from "{a}" through {items} to "{b}".
  - The arrows start at "{a}", pass {items}, and end at "{b}".
  labelled_arrow:
  - An arrow labeled "{c}" points from "{a}" to "{b}".
  - From "{a}", an arrow marked "{c}" leads to "{b}".
  arrow:
  - An arrow points from "{a}" to {items}.
  - An arrow leads from "{a}" to {items}.
  - '"{a}" points to {items}.'
  - From "{a}", an arrow goes to {items}.
  arrows: ['Arrows point from "{a}" to {items}.', '"{a}" has arrows to {items}.']
  line: ['A line joins "{a}" and {items}.', '"{a}" is connected to {items}.']
  lines: ['Lines join "{a}" to {items}.', '"{a}" is connected to {items}.']
  group: ['"{a}" encloses {items}.', 'The outline of "{a}" contains {items}.']
  panel: ['The part marked "{a}" includes {items}.', 'The labels of part "{a}" include {items}.']
  values: ["The values shown are {items}.", "It gives values for {items}."]
  values_of_series: ['Under "{a}" it shows {items}.', 'For "{a}", the entries are {items}.']
  maximum: ['The largest value shown is at "{b}".', '"{b}" is drawn with the greatest value.']
  maximum_of_series: ['"{a}" is plotted highest at "{b}".', 'The largest value shown for "{a}" is at "{b}".']
  kind: ['"{a}" labels the symbol of the {b}.', 'The {b} is marked "{a}".']
  color: ['"{a}" is shown in {b}.', 'The color {b} marks "{a}".']
  part_color: ['The line from "{a}" ends on the {b} part.', 'The part labeled "{a}" is {b}.']
  position:
  - The label "{a}" is in the {term}.
  - '"{a}" is written toward the {term}.'
  - The text "{a}" appears in the {term} of the image.
