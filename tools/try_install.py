"""python -m tools.try_install [PYTHON ...]

Installs the committed project outside the checkout, from a built wheel and from a git URL, and runs
`check`, `mcp` and `serve` from each installation.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import StdioServerParameters

from tests.servers import connected, http_client
from tests.support import PROJECT

VIOLATIONS = 4  # in examples/shop


def install(python: str, folder: Path, requirement: str) -> Path:
    subprocess.run([python, "-m", "venv", folder], check=True)
    command = [folder / "bin/python", "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    subprocess.run([*command, requirement], check=True)
    return folder / "bin/archproof"


def check_and_mcp(program: Path, shop: Path) -> None:
    done = subprocess.run([program, "check", "--format", "json"], cwd=shop, capture_output=True)
    assert len(json.loads(done.stdout)["violations"]) == VIOLATIONS, done
    server = StdioServerParameters(command=str(program), args=["mcp"], cwd=shop, env={**os.environ})
    with connected(server) as client:
        assert len(client.call("check_repo").structured_content["violations"]) == VIOLATIONS


def serve(program: Path, shop: Path) -> None:
    command = [program, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=shop, stdout=subprocess.PIPE, text=True) as server:
        try:
            with http_client(server.stdout.readline().split()[-1]) as client:
                assert len(client.post("/v1/check_repo").json()["violations"]) == VIOLATIONS
                assert "Organisation" in client.get("/review/").text
        finally:
            server.terminate()


def main(pythons: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, url = Path(scratch), f"git+file://localhost{PROJECT}"
        os.environ.pop("PYTHONPATH", None)
        os.environ.update(
            ARCHPROOF_CACHE_DIR=f"{folder}/cache", ARCHPROOF_DATA_DIR=f"{folder}/data"
        )
        shop = shutil.copytree(PROJECT / "examples/shop", folder / "shop")
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, url]
        subprocess.run(build, check=True)
        sources = {"wheel": next(folder.glob("*.whl")).as_uri(), "git URL": url}
        for number, python in enumerate(pythons):
            for name, source in sources.items():
                home = folder / f"{number} {name}".replace(" ", "-")
                check_and_mcp(install(python, home, f"archproof @ {source}"), shop)
                serve(install(python, home, f"archproof[server] @ {source}"), shop)
                print(f"{python}, from the {name}: check, mcp and serve work", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
