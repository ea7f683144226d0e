import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Thread

import pandas as pd
import psutil
import pytest
from faults.checks import wait_until
from PIL import Image
from project import PYTHONPATH, SAMPLE
from runs.conftest import make_service_entry
from scale.spy_service import SpyChatService

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.core.supervised_process import start_supervised_process
from scigram.images.decoding import encode_png
from scigram.protocols.models import ChatRequest
from scigram.protocols.scenes import RenderRequest
from scigram.scene_graphs.spec import DiagramSpec
from scigram.services.download.downloader import Downloader
from scigram.services.image_encoder import SiglipEncoder
from scigram.services.image_store import ImageStore
from scigram.services.local_chat import LocalChat
from scigram.services.ocr import RapidOcr
from scigram.services.paper_parser import LayoutParser
from scigram.services.renderer import DiagramRenderer
from scigram.storage.images import get_image_path

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")

ANY_PORT = ("127.0.0.1", 0)
LOOPBACK_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "none",  # or `ray start` reports that they are off
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray finds its address by dialling 8.8.8.8
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_worker_niceness": "0",  # otherwise other tests starve the workers of CPU
    "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
OPTIONS = (
    *("--head", "--block", "--include-dashboard=false", "--disable-usage-stats", "--no-monitor"),
    *("--num-cpus=2", "--num-gpus=0", "--object-store-memory=100000000"),
    *("--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"),
)


@pytest.fixture(scope="module")
def cluster(s3):
    """Yield the `ray` settings of a service, for one cluster on loopback."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(dir="/tmp") as home:
        for name, value in LOOPBACK_ONLY.items():
            patch.setenv(name, value)
        # Without this file the head asks three clouds' metadata addresses where it is, even
        # with usage statistics and the dashboard off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        with socket.create_server(ANY_PORT) as one, socket.create_server(ANY_PORT) as other:
            port, spare = one.getsockname()[1], other.getsockname()[1]
        start = [sys.executable, "-m", "ray.scripts.scripts", "start", *OPTIONS]
        with start_supervised_process(
            [*start, f"--port={port}", f"--ray-client-server-port={spare}", f"--temp-dir={home}"],
            env={**os.environ, "HOME": home, "PYTHONPATH": PYTHONPATH, "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            text=True,
        ) as head:
            import ray

            assert any("Ray runtime started" in line for line in head.stdout)
            yield {"address": f"127.0.0.1:{port}", "workers": 2}
            ray.shutdown()


def make_image_requests(root, prompts):
    sources = (Image.new("RGB", (width, 9)) for width in range(10, 16))
    images = [ImageStore(data_root=root).put(encode_png(image_data)) for image_data in sources]
    return [ChatRequest(p, Sampling(max_tokens=9), image) for p in prompts for image in images]


def test_workers_load_model_once_and_match_local_results(cluster, machine, tmp_path):
    """With `data_root` on S3, so that the workers share no directory with the driver."""
    driver = machine("driver")
    model = SpyChatService(data_root=driver.root, notes=tmp_path, ray=cluster | {"batch": 2})
    with driver.run():
        requests = make_image_requests(driver.root, "abcde")
        model.generate(requests[:18], "")
        assert len({(worker, image) for worker, image, _ in model.read_events("replies")}) == 6
        responses = model.generate(requests, "")
        model.release()
    workers = sorted({worker for worker, _, _ in model.read_events("replies")} - {str(os.getpid())})
    assert 0 < len(workers) <= 2
    assert (
        sorted(model.read_events("loads"))
        == sorted(model.read_events("releases"))
        == [[w] for w in workers]
    )
    wait_until(lambda: not any(psutil.pid_exists(int(worker)) for worker in workers), seconds=30)

    assert SpyChatService(data_root=driver.root, notes=tmp_path).generate(requests, "") == responses
    assert len(model.read_events("replies")) == 30
    make_image_requests(tmp_path, "")
    assert SpyChatService(data_root=tmp_path, notes=tmp_path).generate(requests, "") == responses


def test_ray_parameter_distributes_a_run_and_workers_are_released(cluster, rerun, tmp_path):
    teacher = make_service_entry("scale.spy_service.SpyChatService", notes=str(tmp_path))
    rerun.configure("catalog", rerun.catalog | {"teacher": teacher})
    settings = f"--params=ray.workers=1,ray.address={cluster['address']}"
    run = rerun.start("kedro", "run", "--to-outputs=caption_drafts", settings)
    assert (result := run.finish()).returncode == 0 and "Warning" not in result.stdout, result
    spy = SpyChatService(data_root=tmp_path, notes=tmp_path)
    assert len(spy.read_events("replies")) == len(rerun.read_table("caption_drafts")) == 12
    assert spy.read_events("loads") == spy.read_events("releases") != [[str(run.pid)]]


def test_models_match_local_results_and_evict_idle_pools(cluster, tiny_model, tmp_path):
    """Each service takes the whole cluster, and none is released explicitly."""
    image_data = (SAMPLE / "images/water-cycle.png").read_bytes()
    (image,) = {ImageStore(data_root=tmp_path / name).put(image_data) for name in ("here", "there")}
    requests = [ChatRequest(p, Sampling(max_tokens=4, temperature=1), image) for p in ("a", "b")]
    chat = {"model": str(tiny_model("smolvlm")), "dtype": "float32"}
    encoder = {"model": save_siglip(tmp_path / "siglip"), "dtype": "float32"}
    jobs = [
        (LocalChat, chat, lambda model: model.generate(requests, "")),
        (SiglipEncoder, encoder, lambda model: model.embed_images([image]).round(3).tolist()),
        (RapidOcr, {}, lambda model: [box.text for box in model.read([image])[0]]),
    ]
    ray_settings, services = cluster | {"workers": 1, "cpus": 2}, []
    for service_class, settings, call_service in jobs:
        services.append(
            distributed := service_class(data_root=tmp_path / "there", ray=ray_settings, **settings)
        )
        assert (
            call_service(distributed)
            == call_service(service_class(data_root=tmp_path / "here", **settings))
            != []
        )
        assert "engine" not in vars(distributed)


def test_diagrams_rendered_on_workers_reach_the_image_store(cluster, machine, tmp_path):
    spec = DiagramSpec(diagram_type="layers", labels=("Crust", "Mantle", "Core")).model_dump_json()
    requests = [RenderRequest(spec, seed, 512, False, ()) for seed in range(2)]
    driver = machine("driver")
    renderer = DiagramRenderer(data_root=driver.root, ray=cluster | {"workers": 1})
    with driver.run():
        scenes = list(renderer.render(requests))
        renderer.release()
    assert scenes == list(DiagramRenderer(data_root=tmp_path).render(requests))
    assert all(get_image_path(driver.root, scene.sha256).exists() for scene in scenes)


def save_siglip(directory):
    from tiny_models import VISION, build_byte_tokenizer
    from transformers import SiglipConfig, SiglipImageProcessor, SiglipModel, SiglipProcessor

    side = VISION["image_size"]
    resize = SiglipImageProcessor(size={"height": side, "width": side})
    SiglipProcessor(resize, build_byte_tokenizer()).save_pretrained(directory)
    SiglipModel(SiglipConfig(text_config=VISION, vision_config=VISION)).save_pretrained(directory)
    return str(directory)


def test_requests_of_killed_worker_are_retried(cluster, tmp_path):
    model = SpyChatService(data_root=tmp_path, notes=tmp_path, ray=cluster)
    requests = make_image_requests(tmp_path, ["a", "b", "die"])
    responses = model.generate(requests, "")
    dead = {worker for (worker,) in model.read_events("deaths")}
    survivor_keys = [key for worker, _, key in model.read_events("replies") if worker not in dead]
    assert dead and len(model.read_events("loads")) <= 3  # the other worker keeps its model
    assert len(set(survivor_keys)) == len(survivor_keys)
    make_image_requests(local := tmp_path / "local", "")
    assert SpyChatService(data_root=local, notes=tmp_path).generate(requests, "") == responses


def test_worker_error_stops_the_run_and_keeps_completed_results(cluster, tmp_path):
    model = SpyChatService(data_root=tmp_path, notes=tmp_path, ray=cluster | {"workers": 1})
    requests = make_image_requests(tmp_path, ["a", "refuse"])
    with pytest.raises(UserError, match="On a Ray worker: This model cannot do that"):
        model.generate(requests, "")
    model.generate(requests[:1], "")
    assert len(model.read_events("replies")) == 1


def test_worker_that_cannot_start_reports_the_cause(cluster, tmp_path, monkeypatch):
    (tmp_path / "driver_only.py").write_text(
        "from scale.spy_service import SpyChatService\nclass DriverOnly(SpyChatService): pass"
    )
    monkeypatch.syspath_prepend(tmp_path)
    model = import_module("driver_only").DriverOnly(data_root=tmp_path, notes=tmp_path, ray=cluster)
    with pytest.raises(UserError, match=r"(?s)cannot run the workers.*driver_only"):
        model.generate(make_image_requests(tmp_path, "a"), "")


def test_worker_exceeding_cluster_resources_is_refused(cluster, tmp_path):
    model = SpyChatService(data_root=tmp_path, notes=tmp_path, ray=cluster | {"gpus": 1})
    with pytest.raises(UserError, match="No machine of the Ray cluster has 1 CPUs and 1 GPUs"):
        model.generate(make_image_requests(tmp_path, "a"), "")


def test_paper_crops_are_sent_to_the_driver(cluster, machine, tmp_path, monkeypatch):
    papers, driver = sorted(SAMPLE.glob("papers/*.pdf")), machine("driver")
    local = LayoutParser(data_root=tmp_path).parse(papers)
    monkeypatch.setattr(LayoutParser, "_parse_file", lambda *_: pytest.fail("parsed on the driver"))
    with driver.run():
        assert LayoutParser(data_root=driver.root, ray=cluster).parse(papers) == local
    crops = [element.sha256 for element in local[0].elements if element.sha256]
    assert crops
    assert all(get_image_path(driver.root, crop).exists() for crop in crops)


class SiteHandler(BaseHTTPRequestHandler):
    """/N is an image. /to/HOST:PORT/N redirects to another site's."""

    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path.startswith("/to/"):
            self.send_response(302)
            self.send_header("Location", f"http://{self.path.removeprefix('/to/')}")
        else:
            self.send_response(200 if self.path[1:].isdigit() else 404)
        self.end_headers()
        if self.path[1:].isdigit():
            self.wfile.write(sorted(SAMPLE.glob("images/*.png"))[int(self.path[1:])].read_bytes())

    def log_message(self, *_):
        pass


@pytest.fixture
def sites():
    servers = [ThreadingTCPServer((host, 0), SiteHandler) for host in ("127.0.0.1", "127.0.0.2")]
    for server in servers:
        server.paths, server.name = [], "{}:{}".format(*server.server_address)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield servers
    for server in servers:
        server.shutdown()
        server.server_close()


def test_each_host_is_crawled_by_one_worker_despite_redirects(cluster, sites, tmp_path):
    one, two = (site.name for site in sites)
    urls = [f"http://{host}/{path}" for host in (one, two) for path in (0, 1, 2, "gone")]
    urls += [f"http://{one}/to/{two}/3", f"http://{two}/to/{one}/4", "not an address"]
    settings = {"allowed_hosts": ["127.0.0.0/8"], "host_interval": 0, "data_root": tmp_path / "r"}
    table = Downloader(**settings, ray=cluster).download(urls)
    assert table["sha256"].notna().sum() == 8
    for site in sites:
        # Each crawler reads robots.txt once: one worker, and when that has finished, the driver.
        assert [n for n, path in enumerate(site.paths) if path == "/robots.txt"] == [0, 6]
        assert site.paths[1:6].count("/3") + site.paths[1:6].count("/4") == 0
    shutil.rmtree(settings["data_root"])
    pd.testing.assert_frame_equal(table, Downloader(**settings).download(urls))
