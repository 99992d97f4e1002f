"""The ready-made starts."""

import pytest

from archproof.onboarding.styles import STYLES
from tests.onboarding.test_converters import convert, passes


def scripts(names):
    return {f"src/{name}.ts": "" for name in names.split()}


HEXAGON = scripts("domain/a application/a adapters/web/a adapters/db/a adapters/db/domain/a main")
CLEAN = scripts("Shop.Domain/a Shop.Application/a Shop.Infrastructure/a Shop.Web/core/a")
SLICED = scripts(
    "app/a pages/home/index features/pay/index features/pay/model features/cart/index shared/a"
    " entities/user/index entities/user/@x/order entities/order/index"
)
MODULES = scripts("modules/pay/index modules/pay/db modules/cart/index shared/a main")


@pytest.mark.parametrize(
    ("style", "files", "edits", "kept"),
    [
        ("hexagonal", HEXAGON, {"adapters/web/a": "application/a", "main": "adapters/db/a"}, True),
        ("hexagonal", HEXAGON, {"domain/a": "application/a"}, False),
        ("hexagonal", HEXAGON, {"application/a": "adapters/db/domain/a"}, False),
        ("hexagonal", HEXAGON, {"adapters/web/a": "adapters/db/a"}, False),
        ("hexagonal", HEXAGON, {"domain/a.test": "adapters/db/a"}, True),
        ("clean", CLEAN, {"Shop.Web/core/a": "Shop.Application/a"}, True),
        ("clean", CLEAN, {"Shop.Application/a": "Shop.Infrastructure/a"}, False),
        ("feature-sliced", SLICED, {"pages/home/index": "features/pay/index"}, True),
        ("feature-sliced", SLICED, {"pages/home/index": "features/pay/model"}, False),
        ("feature-sliced", SLICED, {"features/cart/index": "features/pay/index"}, False),
        ("feature-sliced", SLICED, {"shared/a": "entities/user/index"}, False),
        ("feature-sliced", SLICED, {"entities/order/index": "entities/user/@x/order"}, True),
        ("feature-sliced", SLICED, {"widgets/new/index": "pages/home/index"}, False),
        ("modular-monolith", MODULES, {"modules/cart/index": "modules/pay/index"}, True),
        ("modular-monolith", MODULES, {"modules/cart/index": "modules/pay/db"}, False),
        ("modular-monolith", MODULES, {"shared/a": "modules/pay/index"}, False),
    ],
)
def test_verdicts(style, files, edits, kept, tmp_path):
    convert(tmp_path, style, files)
    assert passes(tmp_path)
    overlay = {
        f"src/{a}.ts": f"import '{'../' * a.count('/') or './'}{b}';" for a, b in edits.items()
    }
    assert passes(tmp_path, overlay) == kept


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("files", [{"README.md": ""}, scripts("main")])
def test_a_project_may_begin_with_one(style, files, tmp_path):
    convert(tmp_path, style, files)
    assert passes(tmp_path)
