"""Where code connects, in each language."""

import json
from pathlib import Path

import pytest
import yaml

from archproof.formats.fact_rows import fact_from, fields_of
from archproof.model.facts import CONNECTION_KINDS
from tests.extract.endpoints.test_examples import analyse

EXAMPLES = yaml.safe_load(Path(__file__).with_name("connections.yml").read_text("utf-8"))


def shown(fact):
    host = "|".join(filter(None, [*fact.data.host_settings, fact.host])) or "?"
    apart = [key for key in fact.data.database_settings if key not in fact.data.host_settings]
    database = "|".join(filter(None, [*apart, fact.database]))
    return f"{fact.connects_to} {host} {database}".strip()


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_connection_has_its_host_its_database_and_no_credential(name):
    files = dict(EXAMPLES[name])
    expected = files.pop("connections")
    by_file = analyse(files, kinds=CONNECTION_KINDS)
    facts = [fact for file in by_file.values() for fact in file.facts]
    assert sorted(set(map(shown, facts))) == sorted(expected)
    assert [fact_from(fields_of(fact)) for fact in facts] == facts
    assert "hunter" not in json.dumps(facts)
