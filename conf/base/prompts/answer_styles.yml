# How a question and its answer are written as chat turns. Each training question draws one style,
# by `weight`, and one of its `prompts`. Every token is trained on, so keep them short.
#
# prompts: {question}, {options}. option: {letter}, {text}. response: {letter}, {text}.
# The filled prompt must show which response it expects, if only by how it lists the options.

choice:
  letter: # SmolVLM's own style
    weight: 30
    option: "{letter}. {text}"
    response: "Answer: {letter}"
    hint: "{question}\nHint: {context}"
    prompts:
      - "Question: {question}\nChoices:\n{options}\nAnswer with the letter."
  letter_and_text:
    weight: 20
    option: "{letter}. {text}"
    response: "{letter}. {text}"
    prompts:
      - "{question}\n{options}"
      - "{question}\nOptions:\n{options}"
      - "Q: {question}\n{options}"
  text_and_letter:
    weight: 20
    option: "({letter}) {text}"
    response: "{text} ({letter})"
    prompts:
      - "{question}\n{options}"
      - "{question}\nPick one:\n{options}"
      - "Question: {question}\n{options}"
  inline:
    weight: 15
    separator: ", "
    last_separator: " or "
    prompts:
      - "{question} {options}?"
      - "{question} Answer {options}."
      - "{question}\nChoose {options}."
  unlettered:
    weight: 15
    prompts:
      - "Question: {question}\n{options}\nAnswer with one of the options."
      - "{question}\nOptions:\n{options}"
      - "{question}\nOne of:\n{options}"

free_form: # the answer types text, number and unanswerable
  bare:
    weight: 50
    prompts: ["{question}"]
  short:
    weight: 50
    prompts:
      - "{question}\nGive a very brief answer."
      - "{question} Answer briefly."
      - "{question}\nShort answer:"
      - "{question}\nKeep it brief."

bbox:
  percent:
    weight: 100
    prompts:
      - "{question} Give [left, top, right, bottom] in percent."
      - "{question}\nBox in percent:"

# Wraps the prompt of a question that has a context, unless the style has a `hint`.
context: "{context}\n{prompt}"

# Wraps both turns, for this fraction of the training questions that have an explanation.
explanation:
  fraction: 0.05
  prompt: "{prompt}\nExplain first."
  response: "{explanation}\n{response}"

# The style that each evaluation method asks in. It uses that style's first prompt. If the style
# cannot list a question's options, another with the same response is used, or else letters.
evaluation:
  letter: letter
  text: inline
  generate: text_and_letter
  free_form: short
  bbox: percent
