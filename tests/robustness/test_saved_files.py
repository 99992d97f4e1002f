"""Files give the same answers however an editor saves them."""

import codecs

import pytest

from tests.robustness.damage import CASES, read_everything
from tests.robustness.samples import STEERING
from tests.robustness.tiny import tiny
from tests.support import ask

WAYS = {
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: codecs.BOM_UTF32_LE + text.encode("utf-32-le"),
}


def _kind(path):
    name = path.rpartition("/")[2]
    return name if name.endswith((".json", ".toml", ".gradle.kts")) else name.rpartition(".")[2]


# Two cases for each kind of file.
_BY_KIND = {}
for _case in CASES:
    for _each in {_kind(path) for path in _case["files"]}:
        _BY_KIND.setdefault(_each, []).append(_case)
SAMPLE = {case["name"]: case for cases in _BY_KIND.values() for case in (cases[0], cases[-1])}


def _plain(files):
    texts = {path: text for path, text in files.items() if isinstance(text, str)}
    return {p: t.lstrip("\ufeff").replace("\r\n", "\n") for p, t in texts.items()}


@pytest.mark.parametrize("name", sorted(SAMPLE))
def test_sources_and_manifests(name):
    files = _plain(SAMPLE[name]["files"])
    wanted = read_everything(files)
    for way, save in WAYS.items():
        assert read_everything({p: save(text) for p, text in files.items()}) == wanted, way


@pytest.mark.parametrize("way", WAYS)
def test_specs_rules_queries_waivers_and_workflows(tmp_path, way):
    def answer(folder, save):
        root = tiny(tmp_path / folder / "repo", {p: save(text) for p, text in STEERING.items()})
        verdict = ask(root, "check_repo")
        lists = ("violations", "workflow_violations", "suppressed")
        return [[each["violation_id"] for each in verdict[key]] for key in lists]

    wanted = answer("plain", str.encode)
    assert [len(each) for each in wanted] == [2, 1, 1]
    assert answer("saved", WAYS[way]) == wanted
