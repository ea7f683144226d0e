"""Download, validation and hashing, side by side with img2dataset, against nginx on loopback.

Needs Debian's nginx and libnginx-mod-http-echo, and img2dataset in an environment of its own.
Both tools are timed by nginx's log, from the first request to the last, which leaves out
img2dataset's slow start. Ours checks behind its requests, so it is timed to its last stored image.
The whole call's rate is printed too, and the CPU time less start-up.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from results import report

from scigram.services.download.downloader import Downloader
from scigram.storage.images import IMAGE_STORE_DIRECTORY

TARGET = 2.0
DELAYS = {"now": "no delay", "late": "100 ms of delay"}
HOSTS = [f"127.0.1.{number}" for number in range(1, 129)]
# img2dataset has no limit for a host, so ours loses its pauses. It keeps two connections a host.
SCIGRAM_SETTINGS = {
    "host_interval": 0,
    "host_megabits": 1e6,
    "concurrency": 256,
    "allowed_hosts": HOSTS,
}
PEER_SETTINGS = {
    "processes_count": 2,
    "resize_mode": "no",
    "skip_reencode": True,
    "extract_exif": False,
    "compute_hash": "sha256",
    "enable_wandb": False,
}
# Threads a process, and output format. Each run follows a run of ours; the best of each counts.
PEER_CONFIGURATIONS = {
    "now": [(2, "parquet"), (8, "parquet"), (8, "files"), (32, "webdataset")],
    "late": [(64, "parquet"), (128, "files"), (128, "webdataset"), (256, "parquet")],
}
PEER_SCRIPT = """
import json, sys, time
from img2dataset import download
start = time.perf_counter()
download(**json.loads(sys.argv[1]))
print(time.perf_counter() - start)
"""
NGINX = """
load_module {echo}; daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{ worker_connections 4096; }}
http {{
  log_format times '$msec'; access_log times.log times; sendfile on; root {root};
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{
    {listen}
    location = /robots.txt {{ echo_sleep 0.1; echo "User-agent: *"; echo "Disallow: /private"; }}
    location ~ ^/now(/.*) {{ echo_exec $1; }}
    location ~ ^/late(/.*) {{ echo_sleep 0.1; echo_exec $1; }}
  }}
}}
"""

Tool = Callable[[list[str], Path], tuple[int, float]]  # images kept, and seconds


def write_served_images(data: Path, root: Path, copies: int) -> list[str]:
    """Write the images to `root` and return their names. Unique trailing bytes prevent
    deduplication."""
    root.mkdir()
    images = sorted(f for f in (data / "textbooks").rglob("*") if f.suffix in (".jpg", ".png"))
    names = []
    for number, image in enumerate(images * copies):
        names.append(f"{number}{image.suffix}")
        (root / names[-1]).write_bytes(image.read_bytes() + str(number).encode())
    return names


@contextmanager
def run_nginx(directory: Path, arguments: argparse.Namespace) -> Iterator[int]:
    with socket.create_server((HOSTS[0], 0)) as probe:
        port = probe.getsockname()[1]
    listen = " ".join(f"listen {host}:{port};" for host in HOSTS)
    conf = NGINX.format(echo=arguments.echo_module, root=directory / "www", listen=listen)
    (directory / "nginx.conf").write_text(conf)
    command = [arguments.nginx, "-p", directory, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as server:
        try:
            time.sleep(0.5)
            yield port
        finally:
            server.terminate()


def download_with_scigram(urls: list[str], output_directory: Path) -> tuple[int, float]:
    start = time.perf_counter()
    rows = Downloader(data_root=output_directory, **SCIGRAM_SETTINGS).download(urls)
    assert set(rows["rejected"].dropna()) <= {"too_small", "too_thin"}, rows["rejected"].unique()
    return rows["sha256"].nunique(), time.perf_counter() - start


def download_with_img2dataset(
    python: str, threads: int, output: str, urls: list[str], output_directory: Path
) -> tuple[int, float]:
    (output_directory / "urls.txt").write_text("\n".join(urls))
    paths = {
        "url_list": str(output_directory / "urls.txt"),
        "output_folder": str(output_directory / "shards"),
    }
    overrides = {"thread_count": threads, "output_format": output}
    settings = PEER_SETTINGS | overrides | paths | {"number_sample_per_shard": -(-len(urls) // 2)}
    offline_environment = {"NO_ALBUMENTATIONS_UPDATE": "1", "WANDB_MODE": "disabled"}
    command = [python, "-c", PEER_SCRIPT, json.dumps(settings)]
    process = subprocess.run(
        command, env=os.environ | offline_environment, capture_output=True, check=True
    )
    stats = [json.loads(file.read_text()) for file in output_directory.rglob("*_stats.json")]
    return sum(shard["successes"] for shard in stats), float(process.stdout.split()[-1])


def run_tool(tool: Tool, urls: list[str], directory: Path) -> tuple[int, float, float, float]:
    """Return the kept count, wall time, CPU time excluding nginx, and the time from nginx's log."""
    (directory / "times.log").write_text("")
    (directory / "out").mkdir()
    start_cpu_seconds = sum(os.times()[:4])
    kept, seconds = tool(urls, directory / "out")
    cpu = sum(os.times()[:4]) - start_cpu_seconds
    times = [float(line) for line in (directory / "times.log").read_text().split()]
    times += (
        file.stat().st_mtime for file in (directory / "out" / IMAGE_STORE_DIRECTORY).glob("*/*")
    )
    shutil.rmtree(directory / "out")
    return kept, seconds, cpu, max(times) - min(times)


def measure_throughput(
    name: str, tool: Tool, urls: list[str], directory: Path, startup_seconds: float
) -> float:
    """Return the images downloaded per second."""
    kept, seconds, cpu, logged_seconds = run_tool(tool, urls, directory)
    rate = len(urls) / logged_seconds
    print(
        f"  {name}: {rate:,.0f}/s ({len(urls) / seconds:,.0f}/s in all), "
        f"{1000 * (cpu - startup_seconds) / len(urls):.2f} ms of CPU an image, {kept:,} kept"
    )
    return rate


def compare_tools(python: str, delay: str, urls: list[str], directory: Path) -> None:
    peers = {
        f"img2dataset, {threads} threads, {output}": partial(
            download_with_img2dataset, python, threads, output
        )
        for threads, output in PEER_CONFIGURATIONS[delay]
    }
    startup_times = [
        run_tool(tool, urls[:2], directory)[2]
        for tool in (download_with_scigram, next(iter(peers.values())))
    ]
    our_rate = peer_rate = 0.0
    for name, peer in peers.items():
        our_rate = max(
            our_rate,
            measure_throughput("ours", download_with_scigram, urls, directory, startup_times[0]),
        )
        peer_rate = max(
            peer_rate, measure_throughput(name, peer, urls, directory, startup_times[1])
        )
    rates = (
        f"{our_rate:,.0f}/s",
        f"{peer_rate:,.0f}/s by img2dataset",
        f"{our_rate / peer_rate:.2f}x",
    )
    report(f"Downloads, {DELAYS[delay]}", *rates, f">= {TARGET:g}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", "--img2dataset-python", required=True, help="its Python")
    parser.add_argument("--nginx", default="nginx")
    parser.add_argument("--echo-module", default="/usr/lib/nginx/modules/ngx_http_echo_module.so")
    parser.add_argument("--copies", type=int, default=10)
    arguments = parser.parse_args()
    python = arguments.peer
    with (
        tempfile.TemporaryDirectory() as name,
        run_nginx(directory := Path(name), arguments) as port,
    ):
        names = write_served_images(arguments.data, directory / "www", arguments.copies)
        for delay, label in DELAYS.items():
            print(f"{len(names):,} images on {len(HOSTS)} hosts, {label}")
            sites = [f"http://{host}:{port}/{delay}" for host in HOSTS]
            urls = [f"{sites[i % len(sites)]}/{file}" for i, file in enumerate(names)]
            compare_tools(python, delay, urls, directory)


if __name__ == "__main__":
    main()
