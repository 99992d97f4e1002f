import os

import pytest

from tests.shop import make_shop


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's cache, store or server."""
    for name in [name for name in os.environ if name.startswith("ARCHPROOF_")]:
        if not name.startswith("ARCHPROOF_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ARCHPROOF_DEBUG", "1")  # A bug must fail a test, and not become a gap.
    monkeypatch.setenv("ARCHPROOF_DAEMON_SECONDS", "0")
    folder = tmp_path_factory.mktemp("archproof")
    monkeypatch.setenv("ARCHPROOF_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("ARCHPROOF_DATA_DIR", str(folder / "data"))


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")
