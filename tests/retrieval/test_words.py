import pytest

from scigram.pipelines.retrieval.words import WordIndex


def score_documents(documents, query):
    index = WordIndex(documents)
    return (index.weigh_queries([query]) @ index.documents.T).toarray()[0]


def test_score_is_fraction_of_query_words_in_document():
    documents = ["RootsAbsorb_water", "the root of a tree", ""]
    full, part, none = score_documents(documents, "The roots absorb water.")
    assert full > 0.8 > 0.34 > part > none == 0


def test_single_document_with_one_matching_word_scores_low():
    assert score_documents(["water cycle"], "Roots absorb water from soil.")[0] < 0.25


@pytest.mark.parametrize("documents", [[""], ["the", "42"], ["water"]])
def test_texts_with_no_words_score_zero(documents):
    assert not score_documents(documents, "It is 42.").any()
