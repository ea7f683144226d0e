"""Kedro's project settings."""

import warnings

from scigram.runs.cleanup import SessionStore
from scigram.runs.config import ConfigLoader
from scigram.runs.context import Context
from scigram.runs.hooks import ProjectHooks
from scigram.runs.session import Session
from scigram.runs.viz import VizStatistics

# Kedro's own use of OmegaConf, which no user can act on.
warnings.filterwarnings("ignore", message=r"(?s).*register_new_resolver")

HOOKS = (ProjectHooks(), VizStatistics())
SESSION_CLASS = Session
SESSION_STORE_CLASS = SessionStore
CONTEXT_CLASS = Context
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "config_patterns": {"globals": ["globals*"]},  # Kedro's default is globals.yml alone
    # By default, overriding one key of a block would erase its other keys.
    "merge_strategy": {"parameters": "soft", "globals": "soft"},
}
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
