from faults.web import site  # noqa: F401
from runs.conftest import built, first_run, project, rerun  # noqa: F401
