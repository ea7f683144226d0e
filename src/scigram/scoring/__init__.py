"""Pure logic of evaluation, shared by the pipelines that score models.

The statistics read a table of answers with `benchmark`, `model`, `condition`, `question_id`,
`cluster` and `correct`, however that was judged. `method`, `category` (a name or a list of names),
`counterfactual_id` and `unanswered` (a reason) are optional.
"""
