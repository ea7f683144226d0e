"""Run the trainer in real processes, forked from a server that has preloaded the imports."""

import gc
import multiprocessing
import os
import signal
import socket
from pathlib import Path
from unittest import mock

import torch.distributed.fsdp
import transformers

from scigram.trainer import loop
from scigram.trainer.training_step import TrainingStep

for family in ("Idefics3", "Llava", "LlavaNext", "LlavaOnevision", "Qwen2VL", "Qwen3VL"):
    getattr(transformers, f"{family}ForConditionalGeneration")
    getattr(transformers, f"{family}Processor")
gc.freeze()  # or each forked process would traverse, and so copy, all that was imported


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run_trainer(job, process_count=1, fsdp=False, kill_at=None):
    """Return each rank's exit code. Step `kill_at` updates the weights and then gets SIGKILL."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    rendezvous = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": find_free_port(),
        "GLOO_SOCKET_IFNAME": "lo",
    }
    common_environment = {
        **rendezvous,
        "WORLD_SIZE": process_count,
        "ACCELERATE_USE_FSDP": str(fsdp).lower(),
    }
    ranks = [
        {**common_environment, "RANK": rank} if process_count > 1 else {}
        for rank in range(process_count)
    ]
    workers = [context.Process(target=_train_rank, args=(job, rank, kill_at)) for rank in ranks]
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        for process in workers:
            process.start()
    for process in workers:
        process.join(180)
        process.kill()  # in case it timed out
    return [process.exitcode for process in workers]


def _train_rank(job, environment, kill_at):
    os.environ.update({name: str(value) for name, value in environment.items()})
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    run_step = TrainingStep.step

    def run_step_or_exit(training_step, batch):
        if run_step(training_step, batch)["step"] == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        with (job.data_root / f"{job.output.name}.steps").open("a") as file:
            print(len(training_step.log), file=file)

    TrainingStep.step = run_step_or_exit
    loop.train_stage(job)
