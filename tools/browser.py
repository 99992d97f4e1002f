"""Installs Chromium for the tests of the review pages, where that is allowed."""

import os
import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# The tests talk to loopback only.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_browser() -> str | None:
    named = os.environ.get("ARCHPROOF_TEST_BROWSER")
    return named or next(filter(None, map(shutil.which, NAMES)), None)


def main() -> None:
    if find_browser() is None and os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        command = ["apt-get", "install", "-y", "-qq", "chromium"]
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False)
    if find_browser() is None:
        print(
            "The browser tests need Chromium: `sudo apt-get install chromium`, or name a browser"
            " in ARCHPROOF_TEST_BROWSER.",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main()
