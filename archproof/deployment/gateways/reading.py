"""Finds the files that hold routes, and gives the routes to whoever runs with those files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from archproof.deployment.dockerfiles import DOCKERFILE_NAMES, read_image
from archproof.deployment.files import Files
from archproof.deployment.gateways.finding import forwards_by_file
from archproof.deployment.products import products
from archproof.deployment.settings.secrets import safe_address, safe_path
from archproof.formats.regexes import compiled
from archproof.model.deployment import (
    EVERY_SERVICE,
    SAME_GATEWAY,
    Application,
    Forward,
    Workload,
)
from archproof.model.folders import join, parent, upwards

# The path of a public host's webhook is its password.
_WEBHOOK = re.compile(r"(?i)https://(?=[^/]*\.).*hook")
_CONFIGURATION = re.compile(r"(?i)conf|caddyfile|sites|templates?$|\.(?:ya?ml|toml|json)$")


def with_forwards(
    files: Files, applications: Sequence[Application], workloads: Sequence[Workload]
) -> tuple[list[Application], list[Workload]]:
    """A file belongs to the workloads that mount it, the images that copy it, or its folder."""
    by_root: dict[str, list[Forward]] = defaultdict(list)
    by_workload: dict[int, list[Forward]] = defaultdict(list)
    for path, product, forwards in forwards_by_file(files):
        forwards = [checked(forward, files) for forward in forwards]
        mounting = [
            number
            for number, workload in enumerate(workloads)
            if product and _mounts(workload, path, product)
        ]
        for number in mounting:
            by_workload[number] += forwards
        for root in _roots(path, product, applications, bool(mounting), files):
            by_root[root] += forwards
    for number, workload in enumerate(workloads):
        if workload.product == "traefik":
            by_workload[number] += (checked(f, files) for f in _labelled(workload, workloads))
        for mount in _absent_configuration(workload, files):
            reason = f"the gateway {workload.name} is given {mount}, which is not in the repository"
            files.add_gap(workload.file, workload.line, reason)
    return (
        [app._replace(forwards=(*app.forwards, *by_root[app.root])) for app in applications],
        [
            run._replace(forwards=(*run.forwards, *by_workload[n]))
            for n, run in enumerate(workloads)
        ],
    )


def _absent_configuration(workload: Workload, files: Files) -> list[str]:
    """A gateway also mounts pages, certificates and logs, and those hold no routes."""
    if workload.product is None or products()[workload.product].kind != "gateway":
        return []
    mounts = (mount.rstrip("/") for mount in workload.mounts)
    absent = (mount for mount in mounts if mount not in files.paths and mount not in files.folders)
    return [mount for mount in absent if _CONFIGURATION.search(mount.rpartition("/")[2])]


def _mounts(workload: Workload, path: str, product: str) -> bool:
    """Only the gateway itself runs a file that lies in a folder which it mounts."""
    mounts = {mount.rstrip("/") for mount in workload.mounts}
    is_product = workload.product == product or product in (workload.image or "")
    return path in mounts or (is_product and not mounts.isdisjoint(upwards(parent(path))))


def _roots(
    path: str,
    product: str | None,
    applications: Sequence[Application],
    is_mounted: bool,
    files: Files,
) -> list[str]:
    roots = {application.root for application in applications}
    around = [folder for folder in upwards(parent(path)) if folder in roots][:1]
    if product is None:
        return around
    copying = [
        application.root
        for application in applications
        if application.product == product and _copies(application, path, files)
    ]
    return [root for root in copying if root in around] or copying or around * (not is_mounted)


def _copies(application: Application, path: str, files: Files) -> bool:
    """Whether the image's `COPY` names the file, from the application's folder or one above it."""
    dockerfiles = (p for p in files.named(DOCKERFILE_NAMES) if parent(p) == application.root)
    images = (read_image(files, dockerfile, None, {}) for dockerfile in dockerfiles)
    sources = [source for image in images if image for source in image.copied]
    meant = {join(folder, source) for folder in upwards(application.root) for source in sources}
    return not (meant - {""}).isdisjoint((path, parent(path)))


def _labelled(traefik: Workload, workloads: Sequence[Workload]) -> Iterable[Forward]:
    from archproof.deployment.gateways.traefik import labelled_forwards

    beside = [other for other in workloads if other.deployment == traefik.deployment]
    return dict.fromkeys(labelled_forwards(beside))


def checked(forward: Forward, files: Files) -> Forward:
    """The route without credentials. A pattern that cannot be run gives a gap."""
    expressions = [forward.path] if forward.match == "regex" else []
    expressions += (rewrite.pattern for rewrite in forward.rewrites)
    if forward.target and not all(map(compiled, expressions)):
        reason = "a route's pattern is invalid, or has a look-around or a back-reference"
        files.add_gap(forward.file, forward.line, reason)
    is_address = forward.target not in ("", SAME_GATEWAY, EVERY_SERVICE)
    if is_address and _WEBHOOK.match(forward.target + (forward.replacement or "")):
        forward = forward._replace(replacement=forward.replacement and "/", rewrites=())
    return forward._replace(
        target=safe_address(forward.target) if is_address else forward.target,
        replacement=forward.replacement and _safe(forward.replacement),
        rewrites=tuple(r._replace(replacement=_safe(r.replacement)) for r in forward.rewrites),
    )


def _safe(path: str) -> str:
    return safe_path(re.split("[?#]", path, maxsplit=1)[0])
