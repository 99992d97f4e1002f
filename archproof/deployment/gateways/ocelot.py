"""The routes of Ocelot."""

import re
from collections.abc import Iterator

from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.keys import Key
from archproof.model.deployment import Forward, Rewrite


def ocelot_forwards(root: Key) -> Iterator[Forward]:
    for route in (*root["routes"], *root["reroutes"]):
        if not (template := route["upstreampathtemplate"].text.partition("?")[0]):
            continue
        # A placeholder at the end takes the rest of the path.
        pattern = patterns.template_pattern(
            re.sub(r"\{(\w+)\}$", r"{*\1}", template), not route["routeiscasesensitive"].is_true
        )
        downstream = patterns.template_replacement(route["downstreampathtemplate"].text)
        is_catch_all = re.fullmatch(r"/\{\w+\}", template)
        forward = (
            route["upstreampathtemplate"]
            .forward()
            ._replace(
                path=pattern,
                match="regex",
                rewrites=(Rewrite(pattern, downstream),),
                priority=0 if is_catch_all else patterns.whole_number(route["priority"].text, 1),
                methods=tuple(method.upper() for method in route["upstreamhttpmethod"].texts),
                hosts=patterns.virtual_hosts(route["upstreamhost"].texts),
            )
        )
        addresses = [
            ":".join([host, *address["port"].texts[-1:]])
            for address in route["downstreamhostandports"]
            for host in address["host"].texts
        ]
        for target in route["servicename"].texts or addresses:
            yield forward._replace(target=target)
