"""Sends the signed webhook that reports a scan."""

import hmac
import json
import os
import time
from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import SplitResult, urlsplit

from archproof import settings
from archproof.links.drift.values import MapDrift
from archproof.model.errors import SCHEMA_VERSION, ArchproofError
from archproof.store.records import Scan

SECRET_VARIABLE = "ARCHPROOF_NOTIFY_SECRET"
HOSTS_VARIABLE = "ARCHPROOF_NOTIFY_HOSTS"
_NOT_SENT = ("covers", "notification", "map_drift", "last_drift_id")
_TIMEOUT_SECONDS = 10
_PAUSES = (0, 1, 3)  # before each attempt


def allowed_receiver(url: str) -> SplitResult:
    """No message repeats the URL, since its path is often a secret."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or "@" in parts.netloc or not all("!" <= letter <= "~" for letter in url):
        message = "`notify_url` must be an http:// or https:// URL in ASCII, without credentials"
        raise ArchproofError("invalid_request", message)
    if parts.hostname not in {host.lower() for host in settings.listed(HOSTS_VARIABLE)}:
        message = f"'{parts.hostname}' may not be notified; the operator can add it to"
        raise ArchproofError("forbidden", f"{message} {HOSTS_VARIABLE}")
    if not os.environ.get(SECRET_VARIABLE):
        message = f"notifications are signed, and {SECRET_VARIABLE} is not set"
        raise ArchproofError("forbidden", message)
    return parts


def notify(url: str, scan: Scan, map_drift: Sequence[MapDrift] = ()) -> str:
    """Returns "delivered", or why it was not."""
    try:
        receiver = allowed_receiver(url)  # the allowed hosts may have changed since
    except ArchproofError as error:
        return error.message
    fields = {k: v for k, v in scan._asdict().items() if k not in _NOT_SENT}
    fields["architecture_drift"] = [change.as_json() for change in map_drift]
    body = json.dumps({"schema_version": SCHEMA_VERSION, "event": "scan", **fields}).encode()
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            status = _post(receiver, scan.scan_id, body)
        except (OSError, HTTPException) as error:
            outcome = f"no answer: {type(error).__name__}"
            continue
        outcome = "delivered" if 200 <= status < 300 else f"refused with HTTP {status}"
        if status < 500:
            break
    return outcome


def _post(receiver: SplitResult, delivery: str, body: bytes) -> int:
    """http.client follows no redirect, which could lead off the allowed hosts."""
    stamp, secret = str(int(time.time())), os.fsencode(os.environ[SECRET_VARIABLE])
    signature = hmac.new(secret, f"{stamp}.".encode() + body, "sha256").hexdigest()
    headers = {
        "Content-Type": "application/json",
        "X-Archproof-Delivery": delivery,
        "X-Archproof-Timestamp": stamp,
        "X-Archproof-Signature-256": f"sha256={signature}",
    }
    connect = HTTPSConnection if receiver.scheme == "https" else HTTPConnection
    port = receiver.port or connect.default_port
    connection = connect(receiver.hostname or "", port, timeout=_TIMEOUT_SECONDS)
    try:
        target = (receiver.path or "/") + (f"?{receiver.query}" if receiver.query else "")
        connection.request("POST", target, body, headers)
        return connection.getresponse().status
    finally:
        connection.close()
