"""Renames random TypeScript locals. The compiler judges.

The new text must be what the compiler's own rename gives outside comments, the new name must have
as many references as the old one had, and the file's diagnostics must stay as they were.
"""

import json
import subprocess
from pathlib import Path

from benchmarks.rename_trials import Local, parser, report, trials

_JUDGE = r"""
const fs = require("fs"), path = require("path");
const { library, root, trials } = JSON.parse(fs.readFileSync(0, "utf8"));
const ts = require(library);
const files = ts.sys.readDirectory(root, [".ts"], ["**/node_modules"]).sort();
const texts = new Map(files.map((file) => [file, fs.readFileSync(file, "utf8")]));
const versions = new Map();
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getScriptFileNames: () => files,
  getScriptVersion: (file) => String(versions.get(file) ?? 0),
  getScriptSnapshot: (file) => {
    const text = texts.get(file) ?? ts.sys.readFile(file);
    return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
  },
  getCompilationSettings: () => ({ strict: true, target: ts.ScriptTarget.ES2022, types: [],
    moduleResolution: ts.ModuleResolutionKind.Bundler, module: ts.ModuleKind.ESNext }),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});
const put = (file, text) => {
  texts.set(file, text);
  versions.set(file, (versions.get(file) ?? 0) + 1);
};
const below = (node, found = []) => {
  found.push(node);
  ts.forEachChild(node, (child) => void below(child, found));
  return found;
};
const tree = (file) => ts.createSourceFile(file, texts.get(file), ts.ScriptTarget.Latest, true);

function localsIn(file) {
  return below(tree(file)).flatMap((node) => {
    const kinds = [ts.isVariableDeclaration, ts.isParameter, ts.isBindingElement];
    const binds = kinds.some((is) => is(node));
    const owner = binds && ts.findAncestor(node, ts.isFunctionLike);
    if (!owner?.body || !ts.isIdentifier(node.name) || node.name.text === "this") return [];
    const names = new Set(below(owner).filter(ts.isIdentifier).map((each) => each.text));
    names.delete(node.name.text);
    const at = [...texts.get(file).slice(0, node.name.getStart())].length;
    return [[path.relative(root, file), at, node.name.text, [...names].sort()]];
  });
}

function uses(file, at) {
  const code = new Set(below(tree(file)).filter(ts.isIdentifier).map((each) => each.getStart()));
  const preferences = { providePrefixAndSuffixTextForRename: true };
  const found = service.findRenameLocations(file, at, false, false, preferences) ?? [];
  return found.filter((use) => use.fileName !== file || code.has(use.textSpan.start));
}

const problems = (file) =>
  [...service.getSyntacticDiagnostics(file), ...service.getSemanticDiagnostics(file)]
    .map((each) => each.code).join();

function isRight([[name, offset], to, source]) {
  const file = path.join(root, name), before = texts.get(file);
  const at = [...before].slice(0, offset).join("").length;
  const found = uses(file, at).sort((a, b) => a.textSpan.start - b.textSpan.start);
  let expected = "", end = 0, moved = -1;
  for (const { textSpan, prefixText = "", suffixText = "" } of found) {
    expected += before.slice(end, textSpan.start) + prefixText;
    if (textSpan.start === at) moved = expected.length;
    expected += to + suffixText;
    end = textSpan.start + textSpan.length;
  }
  if (expected + before.slice(end) !== source) return false;
  const had = problems(file);
  put(file, source);
  const same = problems(file) === had && uses(file, moved).length === found.length;
  put(file, before);
  return same;
}

console.log(JSON.stringify(trials ? trials.map(isRight) : files.flatMap(localsIn)));
"""


def ask_compiler(library: Path, root: Path, accepted: object = None) -> list:
    question = json.dumps({"library": str(library), "root": str(root), "trials": accepted})
    done = subprocess.run(
        ["node", "-e", _JUDGE], input=question, stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)


def main() -> int:
    options = parser(__doc__)
    options.add_argument("typescript", type=Path, help="the folder node_modules/typescript")
    arguments = options.parse_args()
    library, root = arguments.typescript.resolve(), arguments.corpus
    known = [Local(*row) for row in ask_compiler(library, root)]
    print(f"{len(known):,} locals")
    done = list(trials(arguments, known))
    accepted = [each for each in done if each.source is not None]
    verdicts = ask_compiler(library, root, accepted)
    return report(done, [each for each, ok in zip(accepted, verdicts, strict=True) if not ok])


if __name__ == "__main__":
    raise SystemExit(main())
