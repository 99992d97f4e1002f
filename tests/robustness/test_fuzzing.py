"""Whatever is done to a file, the outcome is facts, gaps or an error that names the cause."""

import random

import pytest

from tests.robustness.damage import CASES, damaged, read_everything


@pytest.mark.parametrize("seed", range(2))
def test_sources_and_manifests(seed):
    chance = random.Random(seed)
    for case in chance.sample(CASES, 50):
        for path, found in read_everything(damaged(case["files"], chance)).items():
            assert found.status == "read" or found.gaps, (case["name"], path)
