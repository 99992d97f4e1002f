"""The routes of YARP, in settings and in calls of `MapForwarder`."""

from collections.abc import Iterator

from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.keys import Key
from archproof.model.deployment import Forward, Rewrite


def yarp_forwards(root: Key) -> Iterator[Forward]:
    """The section is mostly `ReverseProxy`, but the code may name any."""
    for section in (section for section in root if section["clusters"]):
        for route in section["routes"]:
            destinations = section["clusters"][route["clusterid"].text]["destinations"]
            if not (match := route["match"]):
                continue
            template = match["path"].text or "/{**rest}"
            forward = (
                (match["path"] or match)
                .forward()
                ._replace(
                    rewrites=tuple(_rewrites(route["transforms"], template)),
                    priority=-patterns.whole_number(route["order"].text),
                    methods=tuple(method.upper() for method in match["methods"].texts),
                    hosts=patterns.virtual_hosts(match["hosts"].texts),
                    is_conditional=bool(match["headers"] or match["queryparameters"]),
                )
            )
            forward = patterns.on_template(forward, template, ignores_case=True)
            for destination in destinations:
                yield from (forward._replace(target=url) for url in destination["address"].texts)


def to_template(template: str, downstream: str) -> Rewrite:
    pattern = patterns.template_pattern(template, ignores_case=True)
    return Rewrite(pattern, patterns.template_replacement(downstream))


def _rewrites(transforms: Key, template: str) -> Iterator[Rewrite]:
    for transform in transforms:
        if prefix := transform["pathremoveprefix"].text:
            rewrite = patterns.remove_prefix("/" + prefix.lstrip("/"))
            yield rewrite._replace(pattern=f"(?i){rewrite.pattern}")
        elif prefix := transform["pathprefix"].text:
            yield patterns.add_prefix(prefix)
        elif path := transform["pathset"].text:
            yield Rewrite("^.*$", path)
        elif path := transform["pathpattern"].text:
            yield to_template(template, path)
