"""`python -m scigram` is `kedro run` for the wheel that `kedro package` builds."""

from kedro.framework.cli.project import run
from kedro.framework.project import configure_project

if __name__ == "__main__":
    configure_project("scigram")
    run(prog_name="python -m scigram")
