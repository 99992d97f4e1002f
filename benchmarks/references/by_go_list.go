// Go's parser reads each file's imports, and `go list` says in which folder each package is.
package main

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// The folder of the nearest go.mod, or "" if the repository has none above the file.
func moduleOf(root, file string) string {
	for folder := filepath.Dir(file); strings.HasPrefix(folder, root); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	return ""
}

// For each module, each of its files with the import paths in it.
func importsBelow(root string) map[string]map[string][]string {
	modules := map[string]map[string][]string{}
	must(0, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		name := must(entry, err).Name()
		isIgnored := name == "vendor" || name == "testdata" || name[0] == '.' || name[0] == '_'
		if entry.IsDir() && isIgnored && file != root {
			return filepath.SkipDir
		}
		if entry.IsDir() || isIgnored || filepath.Ext(name) != ".go" {
			return nil
		}
		module := moduleOf(root, file)
		tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if module == "" || err != nil {
			return nil
		}
		var paths []string
		for _, each := range tree.Imports {
			paths = append(paths, must(strconv.Unquote(each.Path.Value)))
		}
		if modules[module] == nil {
			modules[module] = map[string][]string{}
		}
		modules[module][file] = paths
		return nil
	}))
	return modules
}

// Each import path's folder. A module that is not downloaded has none.
func foldersOf(module string, files map[string][]string) (map[string]string, error) {
	list := exec.Command("go", "list", "-e", "-find", "-f", "{{.ImportPath}}\t{{.Dir}}")
	list.Dir = module
	folders := map[string]string{}
	for _, paths := range files {
		for _, path := range paths {
			if _, isListed := folders[path]; !isListed {
				folders[path] = ""
				list.Args = append(list.Args, path)
			}
		}
	}
	output, err := list.Output()
	for _, line := range strings.Split(string(output), "\n") {
		path, folder, _ := strings.Cut(line, "\t")
		folders[path] = folder
	}
	return folders, err
}

func main() {
	root := os.Args[1]
	for module, files := range importsBelow(root) {
		folders, err := foldersOf(module, files)
		if err != nil {
			log.Printf("%s is left out, since go list fails there: %v", module, err)
			continue
		}
		for file, paths := range files {
			row := []string{must(filepath.Rel(root, file))}
			for _, path := range paths {
				folder, err := filepath.Rel(root, folders[path])
				if err == nil && filepath.IsLocal(folder) && !strings.Contains("/"+folder, "/vendor/") {
					row = append(row, folder)
				}
			}
			fmt.Println(strings.Join(row, "\t"))
		}
	}
}
