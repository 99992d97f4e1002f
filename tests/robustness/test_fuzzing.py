"""Whatever is done to a file, the outcome is facts, gaps or an error that names the cause."""

import random
from contextlib import suppress

import pytest

from archproof.ingest.endpoints.definitions import openapi, proto
from archproof.model.errors import ArchproofError
from tests.robustness.damage import CASES, damaged, mutated, read_everything
from tests.support import ask, commit, write


@pytest.mark.parametrize("seed", range(4))
def test_sources_and_manifests(seed):
    chance = random.Random(seed)
    for case in chance.sample(CASES, 60):
        for path, found in read_everything(damaged(case["files"], chance)).items():
            assert found.status == "read" or found.gaps, (case["name"], path)
