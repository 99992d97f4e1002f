"""Logs as one JSON object a line, on standard error."""

import json
import logging
import os
from datetime import UTC, datetime

from archproof.model.errors import ArchproofError

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
# Celery adds `data`, with a copy of its own message.
_NOT_EXTRA = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _NOT_EXTRA},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def log_as_json(default_level: str = "INFO") -> None:
    """Libraries log only warnings and errors, since their debug output has credentials."""
    level = (os.environ.get("ARCHPROOF_LOG_LEVEL") or default_level).upper()
    if level not in _LEVELS:
        message = f"ARCHPROOF_LOG_LEVEL must be one of {', '.join(_LEVELS)}"
        raise ArchproofError("invalid_request", message)
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("archproof").setLevel(level)
    logging.captureWarnings(True)
