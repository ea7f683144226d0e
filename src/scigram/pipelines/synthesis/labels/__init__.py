"""Label questions, which are correct by construction: a diagram's labels masked with letters."""

from scigram.pipelines.synthesis.labels.detection import find_labels
from scigram.pipelines.synthesis.labels.options import LabelOptions, RelatedLabels
from scigram.pipelines.synthesis.labels.painting import paint
from scigram.pipelines.synthesis.labels.question_generation import ask_label_questions

__all__ = ["LabelOptions", "RelatedLabels", "ask_label_questions", "find_labels", "paint"]
