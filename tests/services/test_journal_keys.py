"""Journal keys are a stored format: if one changes, every user repeats those requests."""

import pytest

from scigram.protocols.models import ChatRequest, ChoiceRequest, Sampling
from scigram.protocols.terminology import Passage
from scigram.services import frequencies, ocr, paper_parser
from scigram.services.entailment import EntailmentChecker
from scigram.services.image_encoder import SiglipEncoder
from scigram.services.image_store import ImageStore
from scigram.services.local_chat import LocalChat
from scigram.services.pretrained import PretrainedService
from scigram.services.search.openverse import Openverse
from scigram.services.term_encoder import TransformerTermEncoder

IMAGE, OTHER_IMAGE = "a" * 64, "b" * 64
MODEL = {"model": "publisher/model"}
CHAT_REQUEST = ChatRequest("Describe it.", Sampling(max_tokens=16), IMAGE)
CHOICE_REQUEST = ChoiceRequest("Which?", ("A", "B"), IMAGE)


def parse_paper(parser):
    path = parser.data_root / "paper.pdf"
    path.write_bytes(b"%PDF")
    return parser.parse([path])


CALLS = {
    "_read": (ocr.RapidOcr, {}, lambda service: service.read([IMAGE])),
    "_parse": (paper_parser.LayoutParser, {}, parse_paper),
    "_ask": (Openverse, {}, lambda service: list(service.fetch_tables(["cell diagram"], 5))),
    "_shrink": (ImageStore, {}, lambda service: service.thumbnails([IMAGE])),
    "_compare": (ImageStore, {}, lambda service: service.agreements([(IMAGE, OTHER_IMAGE)])),
    "_locate": (
        TransformerTermEncoder,
        MODEL,
        lambda service: list(service.locate([Passage(["A cell."], [[(0, 2, 6)]])])),
    ),
    "_count": (
        frequencies.BritishNationalCorpus,
        {"path": "corpus"},
        lambda service: service.shares(["cell"]),
    ),
    "_support": (EntailmentChecker, MODEL, lambda service: service.support([("Text.", "Fact.")])),
    "_embed_images": (SiglipEncoder, MODEL, lambda service: service.embed_images([IMAGE])),
    "_embed_texts": (SiglipEncoder, MODEL, lambda service: service.embed_texts(["cell"])),
    "replies": (LocalChat, MODEL, lambda service: service.generate([CHAT_REQUEST], "Writing")),
    "chances": (LocalChat, MODEL, lambda service: service.choose([CHOICE_REQUEST], "Choosing")),
}
# As release 0.3.0 computed them, except `_compare`, which hashes AGREEMENT_VERSION.
EXPECTED_KEYS = {
    "_read": "d6aedc7e2213cbf215206a74e006710aeb4db6ce985f1726531dee052e253d5e",
    "_parse": "16ccc2f6511d0a1e5b044462e9f5d52caae226fb93a555ffa0a574fac2809c8f",
    "_ask": "42432bf476b527038e51bd6c730d1b8786cd1a4bd58859c9953806036e8ef175",
    "_shrink": "595995976f20ba97a328db851dd9f5b1db2d011fc08e76b890b83fcf06ca34ee",
    "_compare": "b2d75cdba222d4ebcd697d82d525435716ba8b4e6e4352866adca7ee0a726363",
    "_locate": "2bd896dda4553c939e47da927fd33cd517cbe4c7d866717028550e2bb092342d",
    "_count": "9a30c15c728f5bf647952cc1dd979616d4f237cbe3da153743322a69820b1d9d",
    "_support": "39f8d94d622b2087688e40d427423131e087170076f143c69a271192655750bc",
    "_embed_images": "8239e387a2afbc10cc92d66008d2463ab4693f03a24ae892971b79a077ead53d",
    "_embed_texts": "3cb7091d5d8dcb077628515c51dd3330f8ace88dbf23d1c09f3a1b50a77d7e48",
    "replies": "875df8595c8135d740f63937f5d6fca778f3baa7f665202ac826c37a5cd01caa",
    "chances": "c949492ffa7385cfce55e7199b7f4a8f29940479d931ddbd77218e636aa35f65",
}


class RequestIntercepted(Exception):
    pass


@pytest.mark.parametrize("namespace", CALLS)
def test_journal_key_matches_released_key(namespace, tmp_path, monkeypatch):
    def intercept_requests(self, work, requests):
        raise RequestIntercepted(*requests)

    service_class, settings, call_service = CALLS[namespace]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/text.xml").write_text("<s/>")
    monkeypatch.setattr(frequencies, "compute_stat_digest", lambda paths: "stamp")
    monkeypatch.setattr(paper_parser, "version", lambda package: "5.0.0")
    monkeypatch.setattr(PretrainedService, "commit", "0a1b")
    monkeypatch.setattr(service_class, "execute_work", intercept_requests)

    with pytest.raises(RequestIntercepted) as intercepted:
        call_service(service_class(data_root=tmp_path, **settings))
    assert intercepted.value.args == (EXPECTED_KEYS[namespace],)
