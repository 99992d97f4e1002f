"""What a Spring application's main class and settings say that it is."""

import re
from collections.abc import Sequence

from archproof.deployment.files import Files
from archproof.deployment.products import Product, products
from archproof.deployment.projects import JVM_MANIFESTS
from archproof.deployment.settings.secrets import relaxed
from archproof.formats.placeholders import with_defaults
from archproof.model.deployment import Application
from archproof.model.folders import join

_MAIN = re.compile(
    r"^\s*@(?:SpringBootApplication|SpringCloudApplication|EnableAutoConfiguration)\b", re.MULTILINE
)
_USUAL_NAME = re.compile(r".*(?:Application|App|Main|Server)\.\w+")
_BUSINESS = re.compile(r"^\s*@(?:RestController|EnableZuulProxy|FeignClient)\b", re.MULTILINE)
_NAME_KEYS = ("springapplicationname", "micronautapplicationname")
_DASHBOARDS = ("hystrix-dashboard", "turbine", "boot-admin")
_MOST_CANDIDATES = 8  # for the main class
_MOST_FILES = 40  # in an application that is only a ready-made server


def with_spring(files: Files, application: Application, is_support: bool) -> Application:
    """A server's package alone is no proof, since clients often depend on it by mistake."""
    required = [requirement.name for requirement in application.requires]
    by_package = [
        product
        for product in products().values()
        if product.packages and any(re.fullmatch(product.packages, name) for name in required)
    ]
    is_jvm = application.file.endswith(JVM_MANIFESTS)
    folder = join(application.root, "src/main") + "/"
    sources = [path for path in files.code if path.startswith(folder)] if is_jvm else []
    # The main class lies in the top package, so that Spring finds the classes below it.
    sources.sort(key=lambda path: (path.count("/"), not _USUAL_NAME.fullmatch(path), path))
    candidates = [*sources[:_MOST_CANDIDATES], *filter(_USUAL_NAME.fullmatch, sources)]
    texts = (files.text(path) or "" for path in candidates[: 2 * _MOST_CANDIDATES])
    main = next(filter(_MAIN.search, texts), None)
    # Libraries carry these annotations too, but have no `main`.
    if main is None or (application.is_library and not re.search(r"\bmain\s*\(", main)):
        is_run = not application.is_library and not sources
        product = by_package[0].name if by_package and is_run else None
        return application._replace(product=application.product or product)
    is_small = len(sources) <= _MOST_FILES
    is_suspect = is_small and (by_package or _enabled_by(main))
    code = "\n".join(files.text(path) or "" for path in sources) if is_suspect else main
    # Any service may add a dashboard to what else it does.
    enabled = [
        product.name
        for product in _enabled_by(code)
        if product.name not in _DASHBOARDS or (is_small and not _BUSINESS.search(code))
    ]
    return application._replace(
        is_program=application.is_program or not is_support,
        product=application.product or next(iter(enabled), None),
    )


def with_spring_name(application: Application) -> Application:
    """Other services find it by its framework's `application.name`, so that is its best name."""
    named = (s for s in application.settings if relaxed(s.key) in _NAME_KEYS)
    # In `${APP_NAME:orders}` the default counts. Maven fills in `@key@` later.
    values = (with_defaults(s.value) for s in sorted(named, key=lambda s: s.variant))
    names = [name for name in values if re.fullmatch(r"[\w.-]+", name)]
    if not names:
        return application
    return application._replace(
        name=names[0],
        names=tuple(dict.fromkeys((*names, *application.names))),
        is_program=application.is_program or not application.is_library,
    )


def _enabled_by(code: str) -> Sequence[Product]:
    return [
        product
        for product in products().values()
        if product.annotations and re.search(rf"(?m)^[^/*\n]*@(?:{product.annotations})\b", code)
    ]
