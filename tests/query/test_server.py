from concurrent.futures import ThreadPoolExecutor

from tests.query.asking import RUNAWAYS, SHOP
from tests.servers import over_http, serving
from tests.support import commit

CHOSEN = ("loops", "deep builtins", "strings", "integers", "printing", "endless macro", "types")


def test_the_server_stops_runaway_programs_and_keeps_answering(tmp_path):
    commit(tmp_path, SHOP)
    with serving(tmp_path) as url, ThreadPoolExecutor(4) as pool:

        def evaluate(expression):
            return over_http(url, "evaluate", {"expression": expression})

        running = [pool.submit(evaluate, RUNAWAYS[name][0]) for name in CHOSEN]
        meanwhile = []
        while not all(each.done() for each in running):
            meanwhile.append(evaluate("(length (components))").json()["value"])
        assert set(meanwhile) == {"4"}
        answers = {(f.result().status_code, f.result().json()["error"]["code"]) for f in running}
        assert answers == {(422, "limit_exceeded")}
        assert over_http(url, "check_repo").json()["violations"]
