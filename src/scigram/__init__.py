"""Turn a textbook into data that teaches a vision-language model to read diagrams."""

import logging
import os

__version__ = "0.5.0"

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# The Hub's HTTP client passes these to poll(), which overflows above 24 days.
_MAX_TIMEOUT_SECONDS = 86_400
for _name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if _name in os.environ:
        os.environ[_name] = str(min(int(os.environ[_name]), _MAX_TIMEOUT_SECONDS))
# Torch's threads would spin while they wait, which slows it many times over on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# Outside a project, as for `scigram init`, importing Kedro logs the path of its own log settings.
logging.getLogger("kedro.framework.project").addFilter(lambda log: log.levelno > logging.INFO)
