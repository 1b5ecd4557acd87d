// Prints where go/types finds the callee of each call in the modules under a folder, as accuracy/oracle.rs reads it.
//
// It sees every build: each port, with and without cgo, and with each tag and each release that a file asks about.
// Of dependencies it reads only this system's standard library. Conversions and calls of variables have no row.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	root     string
	fset     = token.NewFileSet()
	standard = importer.ForCompiler(fset, "source", nil)
	rows     = map[string]bool{}
	// The corpus's packages in the build at hand, by their paths.
	packages map[string]*build.Package
)

func main() {
	root, _ = filepath.Abs(os.Args[1])
	paths := map[string]string{}
	filepath.WalkDir(root, func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		name := entry.Name()
		if folder != root && (name == "testdata" || name == "vendor" || strings.ContainsAny(name[:1], "._")) {
			return fs.SkipDir
		}
		paths[folder] = path.Join(paths[filepath.Dir(folder)], name)
		if manifest, err := os.ReadFile(filepath.Join(folder, "go.mod")); err == nil {
			words := strings.Fields(string(manifest))
			paths[folder] = strings.Trim(words[slices.Index(words, "module")+1], `"`)
		}
		return nil
	})
	done := map[string]bool{}
	for _, context := range builds(paths) {
		packages = map[string]*build.Package{}
		for folder, name := range paths {
			packages[name], _ = context.ImportDir(folder, 0)
		}
		for name, found := range packages {
			own := slices.Concat(found.GoFiles, found.CgoFiles, found.TestGoFiles)
			imported := map[string][]string{}
			addFiles(imported, slices.Concat(found.Imports, found.TestImports, found.XTestImports))
			if key := fmt.Sprint(name, own, found.XTestGoFiles, imported); !done[key] {
				done[key] = true
				// A package's tests see it with its own test files, and all others without theirs.
				seen := checked{}
				seen[name] = seen.report(name, found.Dir, own)
				seen.report(name+"_test", found.Dir, found.XTestGoFiles)
			}
		}
	}
	for _, row := range slices.Sorted(maps.Keys(rows)) {
		fmt.Println(row)
	}
}

// The builds that the files in some folders could differ by.
func builds(folders map[string]string) []build.Context {
	ports, err := exec.Command("go", "tool", "dist", "list").Output()
	if err != nil {
		panic(err)
	}
	plain := build.Default
	plain.CgoEnabled = true
	variants := map[string]build.Context{"": plain, "cgo": plain}
	for folder := range folders {
		found, _ := plain.ImportDir(folder, 0)
		for _, tag := range found.AllTags {
			variants[tag] = plain
		}
	}
	var all []build.Context
	for tag, context := range variants {
		release := slices.Index(plain.ReleaseTags, tag)
		switch {
		case tag == "ignore" || slices.Contains(strings.Fields(strings.ReplaceAll(string(ports), "/", " ")), tag):
			continue
		case tag == "cgo":
			context.CgoEnabled = false
		case release >= 0:
			context.ReleaseTags = plain.ReleaseTags[:release]
		case tag != "" && tag != "unix":
			context.BuildTags = []string{tag}
		}
		for _, port := range strings.Fields(string(ports)) {
			context.GOOS, context.GOARCH, _ = strings.Cut(port, "/")
			all = append(all, context)
		}
	}
	return all
}

// Adds the files of the corpus's packages that some imports lead to.
func addFiles(files map[string][]string, imports []string) {
	for _, name := range imports {
		if _, isSeen := files[name]; !isSeen && packages[name] != nil {
			files[name] = slices.Concat(packages[name].GoFiles, packages[name].CgoFiles)
			addFiles(files, packages[name].Imports)
		}
	}
}

// The corpus's packages by their paths. One that is still being checked is nil.
type checked map[string]*types.Package

func (c checked) Import(name string) (*types.Package, error) {
	found, isOwn := packages[name]
	if first, _, _ := strings.Cut(name, "/"); !isOwn && !strings.Contains(first, ".") {
		return standard.Import(name)
	}
	if _, isSeen := c[name]; isOwn && !isSeen {
		c[name] = nil
		c[name], _ = c.check(name, found.Dir, slices.Concat(found.GoFiles, found.CgoFiles), nil)
	}
	if c[name] == nil {
		return nil, errors.New("absent, or part of a cycle")
	}
	return c[name], nil
}

func (c checked) check(name, folder string, names []string, info *types.Info) (*types.Package, []*ast.File) {
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(fset, filepath.Join(folder, name), nil, parser.SkipObjectResolution)
		if err != nil {
			panic(err)
		}
		files = append(files, file)
	}
	config := types.Config{Importer: c, FakeImportC: true, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	pkg, _ := config.Check(name, fset, files, info)
	return pkg, files
}

func (c checked) report(name, folder string, names []string) *types.Package {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	pkg, files := c.check(name, folder, names, info)
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if call, isCall := node.(*ast.CallExpr); isCall {
				addRow(info.Uses, call.Fun, "path")
			}
		}
	}
	return pkg
}

func addRow(uses map[*ast.Ident]types.Object, callee ast.Expr, kind string) {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.IndexExpr:
		addRow(uses, callee.X, kind)
	case *ast.IndexListExpr:
		addRow(uses, callee.X, kind)
	case *ast.SelectorExpr:
		qualifier, _ := callee.X.(*ast.Ident)
		if _, isPackage := uses[qualifier].(*types.PkgName); !isPackage {
			kind = "method"
		}
		addRow(uses, callee.Sel, kind)
	case *ast.Ident:
		switch target := uses[callee].(type) {
		case *types.Func, *types.Builtin:
			if place(target.Pos()) == "\t0" {
				kind = "extern"
			}
			rows[strings.Join([]string{place(callee.Pos()), callee.Name, kind, place(target.Pos())}, "\t")] = true
		}
	}
}

// The file and the physical line; nothing and 0 outside the corpus.
func place(at token.Pos) string {
	position := fset.PositionFor(at, false)
	if file, isInside := strings.CutPrefix(position.Filename, root+"/"); isInside {
		return fmt.Sprintf("%s\t%d", file, position.Line)
	}
	return "\t0"
}
