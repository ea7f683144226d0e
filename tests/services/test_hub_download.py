"""The first download of a model, from a hub on the loopback interface."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0" * 40
SCRIPT = """
from scigram.services.pretrained import PretrainedService

print(PretrainedService(data_root=".", model="publisher/model").commit)
"""


class HubHandler(BaseHTTPRequestHandler):
    """Closes each connection, so that every request connects with its own timeout."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": COMMIT, "ETag": "etag", "Content-Length": "2"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


def test_download_succeeds_with_very_large_hub_timeouts(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_ETAG_TIMEOUT": "1500000000",
            "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000",
        }
        command = [sys.executable, "-c", SCRIPT]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        server.shutdown()
    assert result.stdout.strip() == COMMIT, result.stderr
