"""A repository on this machine, and the states of it that can be read."""

import os
import threading
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from archproof.model.errors import ArchproofError
from archproof.source import MAX_FILE_BYTES, Listing
from archproof.source.ahead import early_stats, scanned_ahead
from archproof.source.git import Git, checkout_of, path_text
from archproof.source.objects import GitTree
from archproof.source.scan import DiskScan, Stamp, scan_checkout, scan_folder
from archproof.source.untouched import git_index
from archproof.source.watch import Watch, stamp_at
from archproof.source.worktree import WorkTree


class Checkout:
    """A git checkout, a folder in one, a plain folder or a bare clone. Threads may share it."""

    def __init__(self, root: Path, bare: bool = False) -> None:
        self.root = root
        self.bare = bare
        self.top = root if bare else listing_checkout(root)
        self.git = Git(root) if self.top else None
        self._git_pointer = _git_pointer_in(self.top)
        self._lock = threading.Lock()
        self._scan: DiskScan | None = None
        self._watch: Watch | None = None
        self._known_ids: dict[str, tuple[Stamp, str]] = {}
        self._origin: tuple[Stamp | None, str | None] | None = None

    def still_applies(self) -> bool:
        """Is false once git begins or stops listing the folder, or keeps its data elsewhere."""
        if self.bare:
            return True
        top = listing_checkout(self.root)
        return top == self.top and _git_pointer_in(top) == self._git_pointer

    def require_git(self) -> Git:
        if self.git is None:
            message = f"{self.root} is not in a git repository, so it has no commits and no index"
            raise ArchproofError("unknown_ref", message)
        return self.git

    def origin(self) -> str | None:
        """Returns the remote's URL. A folder inside a checkout has none of its own."""
        if self.git is None or self.top != self.root:
            return None
        # the first call needs no stamp
        stamp = stamp_at(self._git_files[0], follows_links=True) if self._origin else None
        if self._origin is None or stamp is None or stamp != self._origin[0]:
            self._origin = stamp, self.git.origin()
        return self._origin[1]

    def working_tree(self) -> WorkTree:
        if self.bare:
            message = "this repository was added by URL and has no working tree; name a commit"
            raise ArchproofError("unknown_ref", f"{message} or a branch")
        with self._lock:
            last = self._scan
            if last is None or self._watch is None or not self._watch.unchanged():
                began_ns = time.time_ns()
                scan = self._new_scan()
                if last is not None:  # a process that asks twice will ask again
                    git_files = self._files_that_decide_listing()
                    self._watch = Watch(self.root, scan, self.git, git_files, began_ns)
                    if scan.listing.same_as(last.listing):
                        scan = scan._replace(listing=last.listing)
                self._scan = last = scan
            return WorkTree(self.root, last, self._known_ids)

    @property
    def is_asked_often(self) -> bool:
        """Whether this process has come back to the working tree, as a server does."""
        return self._watch is not None

    @property
    def size(self) -> int:
        """How many files its working tree had when it was last listed."""
        return len(self._scan.listing.files) if self._scan else 0

    def _new_scan(self) -> DiskScan:
        if self.git is None:
            return scan_folder(self.root)
        return scanned_ahead(self.root) or scan_checkout(self.git)

    def untouched_ids(self) -> dict[str, str]:
        """Returns the object ids of the files that git's index shows to be unchanged."""
        return git_index(self.git).untouched_ids() if self.git else {}

    def touched(self, listing: Listing) -> set[str]:
        """The paths at which the files and symlinks on disk may differ from git's index."""
        early = early_stats.take(self.root)
        tracked, touched = early or git_index(self.require_git()).tracked_and_touched()
        untracked = listing.files.union(listing.links).difference(tracked.split("\0"))
        return {*filter(None, touched.split("\0")), *untracked}

    def staged_since(self, commit: str) -> set[str]:
        """The paths at which git's index differs from a commit. No file on disk is read."""
        options = ("--cached", "--relative", "--no-renames", "--name-only", "-z")
        output = self.require_git().run("diff-index", *options, commit, "--")
        return set(filter(None, path_text(output).split("\0")))

    def index(self) -> GitTree:
        return GitTree.of_index(self.require_git())

    def read_from_disk(self, path: str) -> bytes | None:
        """Reads a file inside the repository, even if git ignores it, as it may a private spec."""
        if self.bare or "\0" in path:
            return None
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.top or self.root):
            raise ArchproofError("unreadable_path", f"'{path}' lies outside the repository")
        return read_file(real, path)

    def submodule_head(self, path: str) -> str | None:
        """Returns the commit that a submodule has on disk, or None if it is not checked out."""
        folder = self.root / path
        return Git(folder).find_commit("HEAD") if (folder / ".git").exists() else None

    def read_in_submodule(self, submodule: str, commit: str, path: str) -> bytes | None:
        """Reads a file, such as an imported spec, from one commit of a submodule."""
        git, name = Git(self.root / submodule), path.removeprefix(f"{submodule}/")
        if not (git.root / ".git").exists() or git.find_commit(commit) is None:
            message = f"cannot read '{path}': the submodule {submodule} lacks {commit[:12]}"
            raise ArchproofError("git_failed", f"{message}. Check it out, with its history")
        return _committed(git, commit, name)

    def has_unlisted(self, path: str) -> bool:
        real = os.path.realpath(self.root / path)
        return Path(real).is_relative_to(self.root) and os.path.isfile(real)

    def read_above_root(self, commit: str, path: str) -> bytes | None:
        """Reads a committed file outside this folder, such as a spec that projects share."""
        return _committed(self.require_git(), commit, path)

    @cached_property
    def _git_files(self) -> list[Path]:
        """Lists git's own files that decide what it lists. Its configuration comes first."""
        names = ("config", "config.worktree", "index", "info/exclude")
        arguments = [word for name in names for word in ("--git-path", name)]
        output = self.require_git().run("rev-parse", *arguments)
        return [self.root / os.fsdecode(line) for line in output.splitlines()]

    def _files_that_decide_listing(self) -> list[Path]:
        if self.git is None or self.top is None:
            return []
        above = [
            parent / ".gitignore" for parent in self.root.parents if parent.is_relative_to(self.top)
        ]
        home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
        excludes = self.git.line("config", "--path", "--get", "core.excludesFile")
        # Any settings may come to name another file of excludes, even those that do not exist yet.
        own_settings = os.environ.get("GIT_CONFIG_GLOBAL") or "~/.gitconfig"
        others = excludes or home / "ignore", home / "config", own_settings, *_settings_of(self.git)
        return [*self._git_files, *above, *(self.top / os.path.expanduser(p) for p in others)]


def _settings_of(git: Git) -> Iterator[Path]:
    """Yields the files from which git has settings, and those that they include."""
    fields = os.fsdecode(git.run("config", "--list", "--show-origin", "-z")).split("\0")
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        file, (name, _, value) = Path(origin.removeprefix("file:")), setting.partition("\n")
        yield file
        if name.startswith(("include.", "includeif.")):
            yield file.parent / os.path.expanduser(value)


def _git_pointer_in(top: Path | None) -> bytes | None:
    """In a linked worktree or a submodule, `.git` is a file that says where git's data is."""
    try:
        return (top / ".git").read_bytes() if top and (top / ".git").is_file() else None
    except OSError:
        return None


def listing_checkout(folder: Path) -> Path | None:
    """Returns the top of the checkout in which git lists this folder's files."""
    top = checkout_of(folder)
    if top is None or top == folder:
        return top
    # git lists nothing in a folder that it ignores, which would read as a pass.
    return None if Git(top).ignored([os.fsencode(folder.relative_to(top).as_posix())]) else top


def _committed(git: Git, commit: str, path: str) -> bytes | None:
    object_id = git.run("rev-parse", "--verify", "--quiet", f"{commit}:{path}", accept=(0, 1, 128))
    return git.run("cat-file", "blob", object_id.decode().strip()) if object_id else None


def read_file(path: Path, name: str) -> bytes | None:
    """Returns None if there is no such file. Any other failure raises, and calls it `name`."""
    try:
        if path.is_dir() or (path.exists() and not path.is_file()):
            raise ArchproofError("unreadable_path", f"cannot read '{name}': it is not a file")
        if path.stat().st_size > MAX_FILE_BYTES:
            message = f"cannot read '{name}': it is larger than {MAX_FILE_BYTES:,} bytes"
            raise ArchproofError("unreadable_path", message)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        message = f"cannot read '{name}': {error.strerror}"
        raise ArchproofError("unreadable_path", message) from error
