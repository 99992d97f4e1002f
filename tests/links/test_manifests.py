"""Manifests and settings files, as people write them."""

import json

import pytest

from archproof.deployment.files import Files
from archproof.deployment.reading import read_deployment
from archproof.extract.endpoints.settings import settings_in
from archproof.links.manifests import profile_of
from archproof.links.values import ServiceName
from archproof.model.budget import NOWHERE, Budget
from archproof.store.provider_index import profile_from

URL = "http://orders/orders"
SOURCES = {"cash/__init__.py": "", "src/main/java/cash/Sum.java": ""}


def settings_of(path, text):
    budget = Budget()
    with budget.in_use(), budget.task(NOWHERE):
        return settings_in(path, text)


def manifests_of(files):
    files = Files(files.keys(), files.__getitem__, "repo")
    return profile_of(files, read_deployment(files), ["acme/repo"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".env", f"ORDERS.URL={URL}  # the orders service"),
        (".env.example", f'A\r\nnot a setting\r\nexport ORDERS.URL = "{URL}" # quoted\r\n'),
        (".env", f"ORDERS.URL='{URL}'\nKEY=\"one\nORDERS.URL=two\"\n"),
        (
            "application.properties",
            "orders.url http\\://orders\\\n    /orders\n#---\nspring.profiles=dev\norders.url=b",
        ),
        ("application.yml", f"version: @project.version@ # Maven's\norders:\n  url: {URL}\n"),
        ("appsettings.json", f'{{"A": 1, // quiet\n/* b */ "Orders": {{"Url": "{URL}",}}}} // end'),
    ],
)
def test_a_setting_is_read_as_its_own_library_reads_it(path, text, caplog):
    assert settings_of(path, text)["orders.url"] == URL
    assert not caplog.records


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.properties", "a=\\uZZ"), ("a.json", "[" * 100_000), ("a.json", "{"), ("a.yml", "a: [")],
    ids=["escape", "nesting", "json", "yaml"],
)
def test_a_file_that_cannot_be_parsed_sets_nothing(path, text):
    assert settings_of(path, text) == {}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "setup.py",
            "# setup(name='old')\nN = 'money'\nR = ['tax>=1']\nx.setup(name=N, install_requires=R)",
        ),
        (
            "setup.cfg",
            "[tox]\nname = old\n[metadata]\nname: money\n[options]\ninstall_requires =\n  Tax[a]",
        ),
        ("pyproject.toml", "[project]\nname = 'money'\nkeywords = ['old']\ndependencies = ['tax']"),
        (
            "pom.xml",
            "<project xmlns='urn:pom'><!-- <artifactId>old</artifactId> --><dependencies>"
            "<dependency><artifactId>tax</artifactId><exclusions><exclusion><artifactId>old"
            "</artifactId></exclusion></exclusions></dependency></dependencies>"
            "<artifactId> money </artifactId></project>",
        ),
        (
            "Cash.csproj",
            "<Project><!-- <OutputType>Exe</OutputType> --><PropertyGroup><PackageId>money"
            "</PackageId></PropertyGroup><ItemGroup><PackageReference Include='Tax'/></ItemGroup>"
            "</Project>",
        ),
        ("go.mod", '// module old\nmodule (\n  "money"\n)\nrequire tax v1.0.0 // indirect\n'),
    ],
)
def test_what_a_manifest_publishes_and_requires(path, text):
    manifests = manifests_of(SOURCES | {path: text})
    assert ({each.name for each in manifests.packages}, manifests.requires) == ({"money"}, ("tax",))


def test_requirements_as_pip_reads_them():
    lines = [
        "-r base.txt",
        "# old",
        "  a_b>=1 # why",
        "c==1 \\",
        "    --hash=sha256:00",
        "-e git+https://example.com/d.git#egg=d&subdirectory=x",
        "e @ https://example.com/e.zip",
        "https://example.com/f.zip",
    ]
    assert manifests_of({"requirements.txt": "\r\n".join(lines)}).requires == ("a-b", "c", "d", "e")


def test_a_version_catalog():
    text = '[libraries]\na = "g:a:1"\nb.module = "g:b"\nc = {group = "g", name = "c"}\n'
    assert manifests_of({"gradle/libs.versions.toml": text}).requires == ("a", "b", "c")


def test_aliases_that_multiply_cannot_stall_the_search_for_a_name():
    levels = (f"l{n}: &l{n} {{a: *l{n - 1}, b: *l{n - 1}}}\n" for n in range(1, 60))
    files = {"cart/application.yml": "l0: &l0 {a: b}\n" + "".join(levels)}
    assert manifests_of(files).services == (ServiceName("repo", ""),)


def test_a_profile_of_the_first_release_opens():
    stored = {
        "names": ["acme/cart"],
        "roles": [],
        "services": [["cart", ""]],
        "packages": [],
        **{key: [] for key in ("requires", "imported", "endpoint_files")},
        "unresolved_calls": 0,
        "unread_files": 0,
    }
    profile = profile_from(json.dumps(stored))
    assert (profile.services, profile.applications) == ((ServiceName("cart", ""),), ())
