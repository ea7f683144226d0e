import pytest
from kedro.io import DataCatalog, DatasetError
from project import ROOT

from scigram.core.errors import UserError
from scigram.datasets.services import ServiceDataset
from scigram.runs.config import ConfigLoader
from scigram.services.cluster.options import RayOptions
from scigram.settings import CONFIG_LOADER_ARGS

OCR = "scigram.services.ocr.RapidOcr"


def load_config(**params):
    arguments = CONFIG_LOADER_ARGS | {"default_run_env": "base"}  # not the developer's conf/local
    return ConfigLoader(str(ROOT / "conf"), runtime_params=params, **arguments)


def test_ray_parameter_configures_services_and_changes_no_fingerprint(tmp_path):
    local, distributed = (
        DataCatalog.from_config(load_config(data_root=str(tmp_path), ray=ray)["catalog"])
        for ray in (None, {"workers": 4, "gpus": 1})
    )
    assert distributed.load("teacher").ray == RayOptions(workers=4, gpus=1)
    assert distributed.load("diagram_classifier").engine.ray == RayOptions(workers=4, gpus=1)
    assert (
        distributed.load("ocr").ray == distributed.load("downloader").ray == RayOptions(workers=4)
    )
    assert distributed.load("image_search").ray is local.load("ocr").ray is None
    assert distributed.get("ocr").compute_fingerprint() == local.get("ocr").compute_fingerprint()


def test_catalog_entry_overrides_ray_parameter(tmp_path):
    def load_ray_options(**entry):
        default = {"workers": 4, "cpus": 2}
        return ServiceDataset(OCR, data_root=tmp_path, default_ray=default, **entry).load().ray

    assert load_ray_options(ray={"workers": 9}) == RayOptions(workers=9, cpus=2)
    assert load_ray_options(ray=None) is None


def test_misspelled_ray_setting_is_reported():
    with pytest.raises(DatasetError, match=r"`ray.worker` does not exist. Did you mean `workers`"):
        DataCatalog.from_config(load_config(ray={"worker": 2})["catalog"]).get("ocr")


def test_each_s3_url_has_its_own_working_copy():
    one, same, other = (
        load_config(data_root=url)["globals"]
        for url in ("s3://a/book", "s3://a/book/", "s3://b/book")
    )
    assert one["bucket"] == same["bucket"] == "s3://a/book"
    assert one["data_root"] == same["data_root"] != other["data_root"]


@pytest.mark.parametrize("params", [{"data_root": "gs://a/b"}, {"curriculum": "s3://a/book"}])
def test_unsupported_urls_are_refused(params):
    with pytest.raises(UserError, match="Give a path"):
        load_config(**params)
