"""Finds Java, Redis and Neo4j, and gets what is missing where it may."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

NEO4J_VERSION = "5.26.30"
_PACKAGES = {  # each program, with its package in Debian and in Homebrew
    "java": ("default-jre-headless", "openjdk@17"),
    "mvn": ("maven", "maven"),
    "redis-server": ("redis-server", "redis"),
}
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>archproof</groupId><artifactId>neo4j-server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J_VERSION}</version>
  </dependency></dependencies>
</project>
"""


class StackError(Exception):
    """The message says what to do."""


def neo4j_jars() -> Path:
    """Outside the project: Neo4j is GPL software that we run, and do not ship."""
    return user_cache_path("archproof-stack", appauthor=False) / f"neo4j-{NEO4J_VERSION}"


def missing_programs() -> list[str]:
    needed = [name for name in _PACKAGES if name != "mvn" or not neo4j_jars().is_dir()]
    return [name for name in needed if not (_has_java() if name == "java" else shutil.which(name))]


def prepare() -> None:
    if missing := missing_programs():
        _install([_PACKAGES[name][0] for name in missing])
    if missing := missing_programs():
        debian, brew = (" ".join(_PACKAGES[name][n] for name in missing) for n in (0, 1))
        raise StackError(
            f"The platform needs {', '.join(missing)} (Java 17 or newer). Install with\n"
            f"  sudo apt-get install {debian}\nor\n  brew install {brew}"
        )
    neo4j_jars().parent.mkdir(parents=True, exist_ok=True)
    with open(neo4j_jars().parent / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not neo4j_jars().is_dir():
            _fetch_neo4j()


def _has_java() -> bool:
    if not shutil.which("java"):
        return False
    answer = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    found = re.search(r'version "(\d+)', answer)
    return found is not None and int(found[1]) >= 17


def _install(packages: list[str]) -> None:
    """Only as root: nothing here asks for a password."""
    if os.geteuid() == 0 and shutil.which("apt-get"):
        print(f"Installing {' '.join(packages)}", flush=True)
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for words in (["update"], ["install", "-y", "--no-install-recommends", *packages]):
            subprocess.run(["apt-get", "-qq", *words], env=environment, stdout=subprocess.DEVNULL)


def _fetch_neo4j() -> None:
    print(f"Fetching Neo4j {NEO4J_VERSION} with Maven", flush=True)
    with tempfile.TemporaryDirectory(dir=neo4j_jars().parent) as folder:
        Path(folder, "pom.xml").write_text(_POM)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
        done = subprocess.run(
            ["mvn", "-B", "-q", *goal], cwd=folder, capture_output=True, text=True
        )
        if done.returncode:
            raise StackError(f"Maven could not fetch Neo4j:\n{(done.stdout + done.stderr)[-2000:]}")
        Path(folder, "lib").rename(neo4j_jars())  # whole or absent
