from kedro.pipeline import Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.review.model_rating import rate_with_model
from scigram.pipelines.review.ratings import gather_ratings
from scigram.pipelines.review.results import count_shares, measure_agreement
from scigram.pipelines.review.sampling import draw_sample, write_page


def create_pipeline() -> Pipeline:
    sample, level, sizes = "review_sample", "params:review.level", "params:review.sample"
    return Pipeline(
        [
            create_node(draw_sample, ["diagrams", "captions", "questions", sizes], sample),
            create_node(write_page, [sample, "image_store", level], "review_page"),
            create_node(
                rate_with_model, [sample, "model_rater", "review_prompt", level], "model_ratings"
            ),
            create_node(gather_ratings, ["rating_files", "model_ratings", sample], "ratings"),
            create_node(count_shares, ["ratings", level], "review_shares"),
            create_node(measure_agreement, ["ratings"], "review_agreement"),
        ]
    )
