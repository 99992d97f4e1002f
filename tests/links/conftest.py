import pytest

from archproof.engine.host import Host
from tests.links.systems import System


@pytest.fixture
def system(tmp_path):
    """On the embedded store."""
    return System(Host.local(tmp_path), tmp_path)
