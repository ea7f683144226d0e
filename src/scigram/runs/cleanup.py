"""The resources that the hooks hold from the start of a run to its end, such as the lock."""

import sys
import threading
from contextlib import ExitStack

from kedro.framework.session.store import BaseSessionStore

_active_runs = threading.local()


def hold_run_resources(run_id: str, resources: ExitStack) -> None:
    _active_runs.current = (run_id, resources)


def release_run_resources(run_id: str | None, error: BaseException | None = None) -> None:
    """Exit the contexts of this thread's run with `error`. A `run_id` of None matches any run."""
    active_id, resources = getattr(_active_runs, "current", (None, None))
    if resources is None or run_id not in (None, active_id):
        return
    del _active_runs.current
    if error is None:
        resources.close()
    else:
        resources.__exit__(type(error), error, error.__traceback__)


class SessionStore(BaseSessionStore):
    """Ends the run when its session closes, since Kedro calls no hook on KeyboardInterrupt."""

    def save(self) -> None:
        release_run_resources(self["session_id"], sys.exception())
