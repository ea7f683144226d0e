"""SIGKILL in the middle of an upload."""

import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread
from urllib.parse import urlsplit

from project import PYTHONPATH

OLD = {f"03_primary/export/{name}": "old" for name in ("vit.json", "lineage.json")}
NEW = {name: "new" for name in OLD} | {"03_primary/export/vit.json": "new" * 10**6}
RUN = """
import sys
from scigram.runs.locking import lock_data_root
with lock_data_root({"data_root": sys.argv[1], "bucket": sys.argv[2]}):
    pass
"""


class TruncatingProxy(BaseRequestHandler):
    """Forwards traffic to the S3 server, but only the first megabyte of an upload."""

    def handle(self):
        address, sent = urlsplit(os.environ["AWS_ENDPOINT_URL"]), 0
        with suppress(OSError), socket.create_connection((address.hostname, address.port)) as s3:
            while sent < 10**6:
                source = select.select([self.request, s3], [], [])[0][0]
                if not (data := source.recv(2**16)):
                    return
                (self.request if source is s3 else s3).sendall(data)
                sent += len(data)
            self.server.halfway.set()
            while self.request.recv(2**16):
                pass


def test_partial_upload_is_not_pulled_and_next_run_completes_it(machine, bucket):
    first = machine("first")
    with first.run():
        first.write_files(OLD)
    first.write_files(NEW)
    with ThreadingTCPServer(("127.0.0.1", 0), TruncatingProxy) as proxy:
        proxy.halfway = Event()
        Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        proxy_environment = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{proxy.server_address[1]}"}
        environment = os.environ | proxy_environment | {"PYTHONPATH": PYTHONPATH}
        run = subprocess.Popen([sys.executable, "-c", RUN, first.root, bucket.url], env=environment)
        reached = proxy.halfway.wait(120)
        run.kill()
        proxy.shutdown()
    assert run.wait() == -signal.SIGKILL and reached
    assert machine("second").read_synced_files() == {}
    with first.run():
        pass
    assert machine("second").read_synced_files() == NEW
