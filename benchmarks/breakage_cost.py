"""What the search for breaking changes adds to a plain check, in CPU time over all its processes.

    python -m benchmarks.breakage_cost CHECKOUT PYTHON_FILE ROUNDS

The file is edited and put back.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median

_CHECK = "import runpy; runpy.run_module('archproof', run_name='__main__')"
_WITHOUT = """
import contextlib, archproof.source.ahead as ahead, archproof.engine.checking as checking
ahead.comparing_ahead = lambda root: contextlib.nullcontext()
checking.link_rules = lambda *_: []
"""


def seconds(root: Path, prelude: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-P", "-c", prelude + _CHECK, "check"]
    if subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit("The check failed.")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(root: Path, file: Path, rounds: int) -> None:
    os.environ["ARCHPROOF_DAEMON_SECONDS"] = "0"  # A daemon's time would not be counted.
    text = file.read_text()
    edits = {
        "no change": text,
        "an added import": text + "import os\n",
        "an edited function": text.replace("return ", "return 0 or ", 1),
    }
    try:
        for name, edited in edits.items():
            file.write_text(edited)
            first, *later = (
                (seconds(root, _WITHOUT), seconds(root, "")) for _ in range(rounds + 1)
            )
            without, whole = map(median, zip(*later, strict=True))
            print(f"{name}: {whole:.2f} s, {whole / without:.2f} times; at first {first[1]:.2f} s")
    finally:
        file.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[1], sys.argv[2]), int(sys.argv[3]))
