"""The imports among the packages at a repository's root or in its src/, as grimp finds them."""

import sys
from pathlib import Path

try:
    import grimp
except ImportError:
    sys.exit("this Python lacks grimp: install it, or name another with --tool")

root = Path(sys.argv[1])
homes = {
    marker.parent.name: marker.parent.parent
    for pattern in ("*/__init__.py", "src/*/__init__.py")
    for marker in root.glob(pattern)
    if marker.parent.name.isidentifier()
}
if not homes:
    sys.exit("there is no package at the root or in src/")
sys.path[:0] = map(str, set(homes.values()))
graph = grimp.build_graph(*homes, cache_dir=None)
files = {}
for module in graph.modules:
    place = homes[module.partition(".")[0]].joinpath(*module.split("."))
    # A namespace package has no file.
    for file in filter(Path.is_file, [place.with_suffix(".py"), place / "__init__.py"]):
        files[module] = file.relative_to(root).as_posix()
for module, path in files.items():
    imported = graph.find_modules_directly_imported_by(module)
    print(path, *(files[each] for each in imported if each in files), sep="\t")
