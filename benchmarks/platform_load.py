"""python -m benchmarks.platform_load [SECONDS]

32 clients question a platform on loopback while its repositories are indexed again and again. Each
commit has a number of violations of its own, so an answer that mixes two snapshots shows as torn.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.platform_stack import Platform, load_average, platform
from tests.review.organisation import service
from tests.servers import http_client
from tests.support import commit

CLIENTS, FILES = 32, 12
CALLS = {"orders": ["stock"], "stock": [], "web": ["orders"]}
REQUESTS = {
    "check_repo": {},
    "list_facts": {"filters": {"kind": "flow", "subject": "Api", "target": "Store"}},
    "graph_component": {"component_id": "Api"},
    "list_contract_consumers": {"contract_id": "OrdersApi"},
}


def version(broken: int) -> dict[str, str]:
    """The first `broken` files break the rule, all on line `broken`."""
    text = "\n" * (broken - 1) + "import store.items\n"
    return {f"api/part{n}.py": text if n < broken else "" for n in range(FILES)}


def is_whole(operation: str, answer: dict) -> bool:
    if operation == "check_repo":
        lines = [each["detected"]["line"] for each in answer["violations"]]
    elif operation == "list_contract_consumers":
        return any(each["consumer_count"] == 1 for each in answer["endpoints"])
    else:
        facts = (each for each in answer["facts"] if each.get("target") == "Store")
        lines = [each["provenance"]["line"] for each in facts]
    return bool(lines) and set(lines) == {len(lines)}


def ask_until(url: str, deadline: float, seed: int) -> Counter[str]:
    rng, outcomes = random.Random(seed), Counter[str]()
    with http_client(url) as client:
        while time.monotonic() < deadline:
            operation = rng.choice(list(REQUESTS))
            request = {"repo_id": rng.choice(list(CALLS)), **REQUESTS[operation]}
            response = client.post(f"/v1/{operation}", json=request)
            if not response.is_success:
                outcomes[f"{response.status_code} {response.json()['error']['code']}"] += 1
            else:
                outcomes["whole" if is_whole(operation, response.json()) else "torn"] += 1
    return outcomes


def publish(running: Platform, root: Path, broken: int) -> None:
    commit(root, version(broken))
    running.call("index_repo", url=f"file://{root}", repo_id=root.name, wait=True)


def main(seconds: float) -> int:
    with tempfile.TemporaryDirectory() as folder:
        repositories = Path(folder, "repositories")
        for name, calls in CALLS.items():
            commit(repositories / name, service(name, calls, calls))
        with platform(Path(folder), repositories, workers=2) as running:
            for name in CALLS:
                publish(running, repositories / name, 1)
            url, deadline, commits = str(running.client.base_url), time.monotonic() + seconds, 0
            with ThreadPoolExecutor(CLIENTS) as pool:
                clients = [pool.submit(ask_until, url, deadline, n) for n in range(CLIENTS)]
                while time.monotonic() < deadline:
                    commits += 1
                    name = list(CALLS)[commits % len(CALLS)]
                    publish(running, repositories / name, 1 + commits % (FILES - 1))
                outcomes = sum((each.result() for each in clients), Counter[str]())
    print(f"{CLIENTS} clients, {seconds:.0f} s, {commits} commits indexed, {load_average()}")
    print(", ".join(f"{count:,} {what}" for what, count in outcomes.most_common()))
    return int(any(what == "torn" or what.startswith("5") for what in outcomes))


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 60))
