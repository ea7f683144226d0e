from pathlib import Path

import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from scigram.pipelines.retrieval.licensing import gate_licenses
from scigram.pipelines.retrieval.options import DownloadOptions
from scigram.protocols.web import NO_QUERY
from scigram.services.search.licenses import normalize_license

CONF_DIRECTORY = Path(__file__).parents[2] / "conf"
REUSABLE_NAMES = ["CC0", "Public domain", "pdm 1.0", "CC BY 2.5 de", "CC BY-SA 4.0", "by-sa 2.0"]
RESTRICTED_NAMES = [
    *("CC BY-NC 4.0", "CC BY-ND 4.0", "by-nc-sa 2.0", "CC BY-NCND", "CC BY 4.0 NonCommercial"),
    *("All rights reserved", "non-free", "unknown", None),
]


def load_download_parameters(path):
    return yaml.safe_load((CONF_DIRECTORY / path).read_text())["retrieval"]["download"]


def count_kept(names, parameters):
    results = pd.DataFrame({"license": map(normalize_license, names)}, dtype="str")
    return gate_licenses(results, DownloadOptions(**parameters))["rejected"].isna().sum()


@pytest.mark.parametrize(
    "parameters",
    [load_download_parameters("base/parameters_retrieval.yml"), {"licenses": None}],
    ids=["conf/base", "null"],
)
def test_the_default_keeps_only_reusable_licences(parameters):
    assert count_kept(REUSABLE_NAMES, parameters) == len(REUSABLE_NAMES)
    assert count_kept(RESTRICTED_NAMES, parameters) == 0


def test_the_paper_environment_keeps_every_licence():
    parameters = load_download_parameters("paper/parameters.yml")
    assert count_kept(RESTRICTED_NAMES, parameters) == len(RESTRICTED_NAMES)


def test_an_unknown_keyword_is_an_error():
    with pytest.raises(ValidationError, match="`reusable`, `any` or a list"):
        DownloadOptions(licenses="all")


def test_rejected_images_are_logged_and_not_downloaded(services, draw_image, caplog):
    allowed_url = services.add_web_image(
        "allowed.png", draw_image(1), [NO_QUERY], license="cc-by-4.0"
    )
    services.add_web_image("listed.png", draw_image(2), [NO_QUERY], license=None)
    services.add_web_image("searched.png", draw_image(3), [0], license="cc-by-nd-4.0")
    services.add_figure(services.add_file("own.png", draw_image(4)))
    assert services.run_pipeline()["reasons"] == {
        "own.png": "kept",
        "allowed.png": "kept",
        "listed.png": "license_not_allowed",
        "searched.png": "license_not_allowed",
    }
    assert services.downloaded == [allowed_url]
    assert "2 of 3 web images are not downloaded" in caplog.text


def test_a_run_with_no_allowed_image_names_the_parameter(services, draw_image, caplog):
    services.add_web_image("listed.png", draw_image(1), [NO_QUERY], license=None)
    assert services.run_pipeline(use_directory=False)["diagrams"].empty
    assert "`retrieval.download.licenses`, or set it to `any`" in caplog.messages[-1]
