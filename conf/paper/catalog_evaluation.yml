# The paper's prompt, whose response is JSON. It replaces conf/base/prompts/answer_styles.yml.
answer_prompt:
  type: scigram.datasets.PromptDataset
  filepath: conf/base/prompts/answer.txt
  variables: [question, options, context, has_image]
  values: {level: "${globals:level}", field: "${globals:field}"}
