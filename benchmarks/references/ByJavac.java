import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.tools.*;

/**
 * The files that declare the types which each file names, as javac resolves them. All sources are
 * analysed together and without libraries, so errors are expected and passed over. A missing
 * library can crash javac 17 in a switch expression: give it a folder without that file.
 */
class ByJavac {
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();

    public static void main(String[] arguments) throws Exception {
        Path root = Path.of(arguments[0]);
        List<Path> files;
        try (Stream<Path> all = Files.walk(root)) {
            files = all.filter(each -> each.toString().matches(".*(?<!module-info)\\.java")).toList();
        }
        JavacTask task = taskFor(withoutNamesakes(files));
        var units = task.parse();
        task.analyze();
        for (CompilationUnitTree unit : units) {
            Stream<Path> row = Stream.concat(Stream.of(pathOf(unit)), targetsOf(unit, task).stream());
            System.out.println(
                    row.map(each -> root.relativize(each).toString()).collect(Collectors.joining("\t")));
        }
    }

    static JavacTask taskFor(List<Path> files) {
        var manager = JAVAC.getStandardFileManager(null, null, null);
        var options = List.of("-proc:none", "-classpath", "", "--should-stop=ifError=FLOW");
        var sources = manager.getJavaFileObjectsFromPaths(files);
        return (JavacTask) JAVAC.getTask(null, manager, problem -> {}, options, null, sources);
    }

    /** One compilation cannot hold two types of one full name, so such files are not judged. */
    static List<Path> withoutNamesakes(List<Path> files) throws Exception {
        Map<String, List<Path>> homes = new HashMap<>();
        for (CompilationUnitTree unit : taskFor(files).parse()) {
            for (Tree declared : unit.getTypeDecls()) {
                if (declared instanceof ClassTree type) {
                    String name = unit.getPackageName() + "." + type.getSimpleName();
                    homes.computeIfAbsent(name, key -> new ArrayList<>()).add(pathOf(unit));
                }
            }
        }
        Set<Path> kept = new TreeSet<>(files);
        homes.values().stream().filter(each -> each.size() > 1).forEach(kept::removeAll);
        return List.copyOf(kept);
    }

    static Set<Path> targetsOf(CompilationUnitTree unit, JavacTask task) {
        Trees trees = Trees.instance(task);
        Set<Path> found = new TreeSet<>();
        new TreePathScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void nothing) {
                boolean isName = tree instanceof IdentifierTree || tree instanceof MemberSelectTree;
                // The names that javac adds for inferred types have no end in the source.
                if (isName && trees.getSourcePositions().getEndPosition(unit, tree) >= 0) {
                    Element meant = trees.getElement(new TreePath(getCurrentPath(), tree));
                    TreePath home = meant instanceof TypeElement ? trees.getPath(meant) : null;
                    if (home != null) {
                        found.add(pathOf(home.getCompilationUnit()));
                    }
                }
                return super.scan(tree, nothing);
            }
        }.scan(new TreePath(unit), null);
        return found;
    }

    static Path pathOf(CompilationUnitTree unit) {
        return Path.of(unit.getSourceFile().toUri());
    }
}
