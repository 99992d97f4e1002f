"""`.archproof/waivers.yml`."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import yaml

from archproof.exemptions.instants import format_instant, parse_instant
from archproof.formats.decoding import decode
from archproof.formats.yaml_file import YamlFile
from archproof.model.exemptions import WAIVERS, Covered, Waiver

FORMAT_VERSION = 1


def parse_waivers(content: bytes | None) -> list[Waiver]:
    file = YamlFile(WAIVERS, content or b"")
    if file.root is None:
        return []
    top = file.fields(file.root, ["version", "waivers"])
    version = file.text(top["version"], "version")
    if version != str(FORMAT_VERSION):
        message = f"this archproof reads version {FORMAT_VERSION} of this file, not '{version}'"
        raise file.error(top["version"], message, "upgrade archproof")
    by_name: dict[str, Waiver] = {}
    for node in file.items(top["waivers"], "waivers"):
        waiver = _waiver(file, node)
        if waiver.name in by_name:
            raise file.error(node, f"a second waiver has the id '{waiver.name}'")
        by_name[waiver.name] = waiver
    return list(by_name.values())


def _waiver(file: YamlFile, node: yaml.Node) -> Waiver:
    fields = file.fields(node, ["id", "owner", "reason", "expires_at", "covers"], ["created_at"])

    def instant(key: str) -> datetime:
        try:
            return parse_instant(file.text(fields[key], key))
        except ValueError as error:
            raise file.error(fields[key], f"{key}: {error}") from None

    return Waiver(
        file.text(fields["id"], "id"),
        file.text(fields["owner"], "owner"),
        file.text(fields["reason"], "reason"),
        instant("expires_at"),
        tuple(_covered(file, entry) for entry in file.items(fields["covers"], "covers")),
        instant("created_at") if "created_at" in fields else None,
    )


def _covered(file: YamlFile, node: yaml.Node) -> Covered:
    fields = file.fields(node, ["violation", "rule", "edges"])
    pairs = (file.fields(edge, ["file", "target"]) for edge in file.items(fields["edges"], "edges"))
    edges = ((file.text(p["file"], "file"), file.text(p["target"], "target")) for p in pairs)
    violation, rule = (file.text(fields[key], key) for key in ("violation", "rule"))
    return Covered(violation, rule, tuple(edges))


def with_waivers(
    content: bytes | None, waivers: Sequence[Waiver], renamed: Mapping[str, str] | None = None
) -> bytes:
    """The file, changed to hold exactly `waivers`. Comments and other entries stay as written.

    `renamed` has the new name of each entry whose name changes.
    """
    from ruamel.yaml import YAML

    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(mapping=2, sequence=4, offset=2)
    before = parse_waivers(content)
    text = decode(content or b"")
    document: Any = editor.load(text.replace("\r\n", "\n"))
    if document is None:
        document = editor.load(f"{text}\nversion: {FORMAT_VERSION}\nwaivers:\n".lstrip())
    if not document["waivers"]:
        document["waivers"] = []
    entries, wanted = document["waivers"], {waiver.name: waiver for waiver in waivers}
    for index, old in reversed(list(enumerate(before))):
        new = wanted.pop((renamed or {}).get(old.name, old.name), None)
        if new is None:
            del entries[index]
        else:
            _change(entries[index], _entry(old), _entry(new))
    for waiver in wanted.values():
        # In order of id, so that two branches which each add one seldom conflict.
        entries.insert(sum(str(entry["id"]) < waiver.name for entry in entries), _entry(waiver))
    output = io.StringIO()
    editor.dump(document, output)
    written = output.getvalue()
    return (written.replace("\n", "\r\n") if "\r\n" in text else written).encode()


def _change(written: Any, was: Any, now: Any) -> Any:
    """`written`, changed in place only where `now` differs, since comments hang on its parts."""
    if was == now:
        return written
    if isinstance(now, dict) and isinstance(was, dict):
        for key, value in now.items():
            written[key] = _change(written.get(key), was.get(key), value)
    elif isinstance(now, list) and isinstance(was, list) and len(was) == len(now):
        for index, value in enumerate(now):
            written[index] = _change(written[index], was[index], value)
    else:
        return now
    return written


def _entry(waiver: Waiver) -> dict[str, object]:
    created = {"created_at": format_instant(waiver.created_at)} if waiver.created_at else {}
    covers = [
        {
            "violation": entry.violation,
            "rule": entry.rule,
            "edges": [{"file": file, "target": target} for file, target in entry.edges],
        }
        for entry in waiver.covers
    ]
    expiry = format_instant(waiver.expires_at)
    about = {"owner": waiver.owner, "reason": waiver.reason, "expires_at": expiry}
    return {"id": waiver.name, **about, **created, "covers": covers}
