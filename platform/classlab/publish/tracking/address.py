"""Where runs go, and the environment in which MLflow is started."""

import os
import re
from pathlib import Path
from urllib.parse import quote

STORE_NAME = "mlflow.db"
ARTIFACTS_NAME = "mlflow.artifacts"

_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    # An unreachable server must not stall a study: what it misses is caught up later.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "5",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    # A `uv.lock` in the working folder would take the place of a logged model's own requirements.
    "MLFLOW_UV_AUTO_DETECT": "false",
}


def environment() -> dict[str, str]:
    """This process's variables, over our defaults."""
    return _DEFAULTS | dict(os.environ)


def team_uri() -> str | None:
    """The tracking server that the user named, if any."""
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def sqlite_uri(path: Path) -> str:
    """Quoted, since a `?` or `%20` in the path would open another database."""
    return f"sqlite:///{quote(path.absolute().as_posix(), safe='/:')}"


def artifacts_root(out: Path) -> str:
    """The address under which a folder's own store keeps files."""
    return (out.resolve() / ARTIFACTS_NAME).as_uri()


def without_password(text: str) -> str:
    """`text` with the credentials cut from any address in it."""
    return re.sub(r"://[^/\s]*@", "://", text)
