"""A fake OpenAI-compatible server on loopback. As a script, it is a fake `vllm` executable."""

import json
import math
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def make_choice(text, finish="stop", steps=None):
    """Return a choice. `steps` has each token's top probabilities, the generated token first."""
    content = [
        {
            "token": next(iter(step)),
            "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in step.items()],
        }
        for step in steps or []
    ]
    logprobs = {"content": content} if steps else None
    return {"message": {"content": text}, "finish_reason": finish, "logprobs": logprobs}


def make_response(*choices):
    usage = {"prompt_tokens": 7, "completion_tokens": 5 * len(choices)}
    return 200, {"choices": choices, "usage": usage}


def respond_with_seed(body):
    return make_response(
        *(make_choice(f"seed {body['seed']} draw {i}") for i in range(body.get("n", 1)))
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_payload(*(self.check_api_key() or (200, {"data": []})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        if response := self.check_api_key() or self.server.respond(
            body
        ):  # None closes the connection
            self.send_payload(*response)

    def check_api_key(self):
        self.server.keys.append(authorization := self.headers["Authorization"])
        if self.server.key and authorization != f"Bearer {self.server.key}":
            return 401, {"error": f"Incorrect key: {authorization}"}

    def send_payload(self, status, payload, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(payload if isinstance(payload, bytes) else json.dumps(payload).encode())

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, port=0, key=None):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.key, self.respond, self.bodies, self.keys = key, respond_with_seed, [], []

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def queue_responses(self, *responses):
        """Send `responses` to the next requests, and then resume the previous behaviour."""
        queued, previous_respond = list(responses), self.respond
        self.respond = lambda body: queued.pop(0) if queued else previous_respond(body)


def run_fake_vllm(arguments):
    with open(os.environ["STARTS"], "a") as starts:  # noqa: PTH123
        settings = {name: value for name, value in os.environ.items() if "VLLM" in name}
        print(json.dumps({"pid": os.getpid(), "words": arguments, "env": settings}), file=starts)
    if "--fail" in arguments:
        sys.exit("ValueError: not enough GPU memory")
    time.sleep(60 if "--hang" in arguments else 0)
    server = ChatServer(int(arguments[arguments.index("--port") + 1]), os.environ["VLLM_API_KEY"])

    def respond_or_crash(body):
        if body["messages"][0]["content"] == "crash":
            print("RuntimeError: CUDA error", flush=True)
            os._exit(9)
        return respond_with_seed(body)

    server.respond = respond_or_crash
    server.serve_forever()


if __name__ == "__main__":
    run_fake_vllm(sys.argv[1:])
