import pytest

from archproof.engine.context import RequestContext
from tests.links.systems import System


@pytest.fixture
def system(tmp_path):
    """On the embedded store."""
    return System(RequestContext.local(tmp_path), tmp_path)
