// The compiler loads each file under its nearest tsconfig.json, and we note what it resolves.
const path = require("node:path");
const [library, root] = process.argv.slice(2);
const ts = require(library);

const SUFFIXES = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const files = ts.sys.readDirectory(root, SUFFIXES, ["**/node_modules"]);
const targets = new Map(files.map((file) => [file, new Set()]));

const projects = new Map();
for (const file of files) {
  const found = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  const config = found?.startsWith(root + path.sep) ? found : undefined;
  if (!projects.has(config)) projects.set(config, new Set());
  projects.get(config).add(file);
}

function optionsOf(config) {
  if (!config) {
    return { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler };
  }
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  return ts.getParsedCommandLineOfConfigFile(config, {}, host).options;
}

for (const [config, members] of projects) {
  const options = { ...optionsOf(config), allowJs: true, noLib: true, noResolve: true, types: [] };
  const host = ts.createCompilerHost(options, true);
  host.resolveModuleNameLiterals = (literals, file, redirect, _, tree) =>
    literals.map((literal) => {
      const mode = ts.getModeForUsageLocation(tree, literal, options);
      const found = ts.resolveModuleName(literal.text, file, options, host, undefined, redirect, mode);
      targets.get(file)?.add(found.resolvedModule?.resolvedFileName);
      return found;
    });
  for (const tree of ts.createProgram([...members], options, host).getSourceFiles()) {
    for (const { fileName } of tree.referencedFiles) {
      targets.get(tree.fileName)?.add(ts.resolveTripleslashReference(fileName, tree.fileName));
    }
  }
}

for (const [file, found] of targets) {
  const inside = [...found].filter((each) => targets.has(each));
  console.log([file, ...inside].map((each) => path.relative(root, each)).join("\t"));
}
