"""Ctrl-C, and two runs at once."""

import os
import signal

import psutil
from faults.checks import commands_in, one_message, sabotaged, wait_until
from faults.web import dripping, listing
from runs.conftest import service


def assert_aborted(project, result):
    assert result.returncode == 1 and result.stdout.endswith("Aborted!\n"), result.stdout
    assert "Traceback" not in result.stdout
    wait_until(lambda: not commands_in(project), seconds=5)


def test_ctrl_c_in_training(rerun):
    trainer = service("scigram.services.trainer.AccelerateTrainer")
    rerun.configure("catalog", rerun.catalog | {"trainer": trainer})
    run = rerun.start("kedro", "run")
    for started in ("scigram.trainer", "child.py"):
        wait_until(lambda started=started: any(started in line for line in commands_in(rerun)))
    os.killpg(run.pid, signal.SIGINT)
    assert_aborted(rerun, run.finish())


def test_ctrl_c_in_a_download(rerun, site):
    site.routes["/slow.png"] = dripping
    listing(rerun, site, ["/slow.png"])
    run = rerun.start("kedro", "run", "--to-outputs=web_images")
    wait_until(lambda: site.asked("/slow.png"))
    assert any("loky" in line for line in commands_in(rerun))
    os.killpg(run.pid, signal.SIGINT)
    assert_aborted(rerun, run.finish())


def test_ctrl_c_in_ocr(rerun):
    (rerun.data / "02_intermediate/journal.sqlite").unlink()
    for version in rerun.versions("image_texts"):
        (version.parent / "lineage.json").unlink()
    run = sabotaged(rerun, "SIGINT", "pay Reading labels", 1, "--to-outputs=image_texts")
    assert_aborted(rerun, run.finish())


def test_a_second_run_is_refused_and_the_first_goes_on(built, rerun):
    prompt = rerun.folder / "conf/base/prompts/caption.txt"
    prompt.write_text(prompt.read_text() + "Be brief.")
    first = sabotaged(rerun, "SIGSTOP", "pay Captioning", 5, "--to-outputs=captions")
    wait_until(lambda: psutil.Process(first.pid).status() == psutil.STATUS_STOPPED)
    second = rerun.kedro("run", "--to-outputs=captions")
    os.killpg(first.pid, signal.SIGCONT)
    assert "Another run is using" in one_message(second)
    assert first.finish().returncode == 0
    assert rerun.paid() == {"caption": built.cost["caption"]}
    assert rerun.table("captions").equals(built.table("captions"))
