// Prints the public declarations of the standard library as Go without bodies, for cfdb-go to embed.
//
// Unexported and internal types are included where a public declaration leads to them. A name that
// several systems declare is printed as the first of them has it.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var systems = [][2]string{{"linux", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"js", "wasm"}}

type section struct {
	name    string
	imports map[string]bool
	decls   map[string]string
}

var (
	root       = filepath.Join(build.Default.GOROOT, "src")
	fset       = token.NewFileSet()
	files      = map[string]*ast.File{}
	deprecated = map[token.Pos]bool{}
	sections   = map[string]*section{}
)

func main() {
	for _, system := range systems {
		library := library{build.Default, map[string]*types.Package{"unsafe": types.Unsafe}}
		library.context.GOOS, library.context.GOARCH, library.context.CgoEnabled = system[0], system[1], false
		for _, path := range publicPaths() {
			if pkg, err := library.Import(path); err == nil {
				sectionOf(pkg)
				for _, name := range pkg.Scope().Names() {
					if token.IsExported(name) {
						add(pkg.Scope().Lookup(name))
					}
				}
			}
		}
	}
	fmt.Printf("// Written by `cargo xtask go-index` from %s, which is Copyright The Go Authors, under BSD-3-Clause.\n", runtime.Version())
	for _, path := range slices.Sorted(maps.Keys(sections)) {
		section := sections[path]
		fmt.Printf("\n//- %s\npackage %s\n", path, section.name)
		for _, imported := range slices.Sorted(maps.Keys(section.imports)) {
			fmt.Printf("import %s %q\n", alias(imported), imported)
		}
		for _, name := range slices.Sorted(maps.Keys(section.decls)) {
			fmt.Println(section.decls[name])
		}
	}
}

func publicPaths() (paths []string) {
	filepath.WalkDir(root, func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || folder == root {
			return err
		}
		if name := entry.Name(); name[0] == '_' || slices.Contains([]string{"builtin", "cmd", "internal", "testdata", "vendor"}, name) {
			return fs.SkipDir
		}
		paths = append(paths, filepath.ToSlash(folder[len(root)+1:]))
		return nil
	})
	return paths
}

// The standard library of one system, checked without the bodies of its functions.
type library struct {
	context  build.Context
	packages map[string]*types.Package
}

func (l library) Import(path string) (*types.Package, error) {
	if pkg := l.packages[path]; pkg != nil {
		return pkg, nil
	}
	folder := filepath.Join(root, path)
	if strings.HasPrefix(path, "golang.org/") {
		folder = filepath.Join(root, "vendor", path)
	}
	found, err := l.context.ImportDir(folder, 0)
	if err != nil || found.Name == "main" || len(found.GoFiles) == 0 {
		return nil, fmt.Errorf("%s is no library: %v", path, err)
	}
	var parsed []*ast.File
	for _, name := range found.GoFiles {
		parsed = append(parsed, parse(filepath.Join(folder, name)))
	}
	config := types.Config{Importer: l, IgnoreFuncBodies: true, Error: func(error) {}}
	l.packages[path], _ = config.Check(path, fset, parsed, nil)
	return l.packages[path], nil
}

func parse(path string) *ast.File {
	if files[path] == nil {
		file, err := parser.ParseFile(fset, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			panic(err)
		}
		files[path] = file
		for _, decl := range file.Decls {
			noteDeprecated(decl)
		}
	}
	return files[path]
}

func noteDeprecated(decl ast.Decl) {
	says := func(doc *ast.CommentGroup) bool { return strings.Contains("\n"+doc.Text(), "\nDeprecated:") }
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		deprecated[decl.Name.Pos()] = says(decl.Doc)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				deprecated[spec.Name.Pos()] = says(decl.Doc) || says(spec.Doc)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					deprecated[name.Pos()] = says(decl.Doc) || says(spec.Doc)
				}
			}
		}
	}
}

func sectionOf(pkg *types.Package) *section {
	if sections[pkg.Path()] == nil {
		sections[pkg.Path()] = &section{pkg.Name(), map[string]bool{}, map[string]string{}}
	}
	return sections[pkg.Path()]
}

func alias(path string) string {
	return strings.NewReplacer("/", "_", ".", "_").Replace(path)
}

// Adds a declaration, and those of the types that it names.
func add(object types.Object) {
	p, name := printer{object.Pkg()}, object.Name()
	p.declare(name, object, func() string {
		switch object := object.(type) {
		case *types.Const:
			return "const " + name + " " + p.of(types.Default(object.Type()))
		case *types.Var:
			return "var " + name + " " + p.of(object.Type())
		case *types.Func:
			return "func " + name + p.typeParams(object.Signature().TypeParams()) + p.signature(object.Signature())
		case *types.TypeName:
			return "type " + name + p.definition(object.Type())
		}
		return "func " + name + "(...any) uintptr"
	})
}

// Spells types as code in one package does.
type printer struct{ pkg *types.Package }

func (p printer) declare(key string, object types.Object, text func() string) {
	decls := sectionOf(p.pkg).decls
	if _, isKnown := decls[key]; !isKnown {
		decls[key] = ""
		decls[key] = text()
		if deprecated[object.Pos()] {
			decls[key] = "// Deprecated:\n" + decls[key]
		}
	}
}

func (p printer) definition(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		return p.typeParams(t.TypeParams()) + " = " + p.of(t.Rhs())
	case *types.Named:
		for method := range t.Methods() {
			if method.Exported() {
				p.declare(t.Obj().Name()+"."+method.Name(), method, func() string {
					return "func (" + p.of(method.Signature().Recv().Type()) + ") " + method.Name() + p.signature(method.Signature())
				})
			}
		}
		return p.typeParams(t.TypeParams()) + " " + p.of(t.Underlying())
	}
	return " *struct {}"
}

func (p printer) typeParams(params *types.TypeParamList) string {
	return enclosed("[", ", ", "]", params.Len(), func(i int) string { return p.of(params.At(i)) + " " + p.of(params.At(i).Constraint()) })
}

func (p printer) signature(s *types.Signature) string {
	params := enclosed("", ", ", "", s.Params().Len(), func(i int) string {
		if s.Variadic() && i == s.Params().Len()-1 {
			return "..." + p.of(s.Params().At(i).Type().(*types.Slice).Elem())
		}
		return p.of(s.Params().At(i).Type())
	})
	return "(" + params + ")" + enclosed(" (", ", ", ")", s.Results().Len(), func(i int) string { return p.of(s.Results().At(i).Type()) })
}

func (p printer) named(object *types.TypeName, args *types.TypeList) string {
	name := object.Name() + enclosed("[", ", ", "]", args.Len(), func(i int) string { return p.of(args.At(i)) })
	if object.Pkg() == nil {
		return name
	}
	add(object)
	if object.Pkg() == p.pkg {
		return name
	}
	sectionOf(p.pkg).imports[object.Pkg().Path()] = true
	return alias(object.Pkg().Path()) + "." + name
}

func (p printer) of(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		return p.named(t.Obj(), t.TypeArgs())
	case *types.Named:
		return p.named(t.Obj(), t.TypeArgs())
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return p.named(types.Unsafe.Scope().Lookup("Pointer").(*types.TypeName), nil)
		} else if t.Kind() == types.Invalid {
			return "any"
		}
	case *types.Pointer:
		return "*" + p.of(t.Elem())
	case *types.Slice:
		return "[]" + p.of(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), p.of(t.Elem()))
	case *types.Map:
		return "map[" + p.of(t.Key()) + "]" + p.of(t.Elem())
	case *types.Chan:
		return "chan " + p.of(t.Elem())
	case *types.Signature:
		return "func" + p.signature(t)
	case *types.Union:
		return enclosed("", " | ", "", t.Len(), func(i int) string { return p.of(t.Term(i).Type()) })
	case *types.Struct:
		return "struct {" + enclosed("\n\t", "\n\t", "\n", t.NumFields(), func(i int) string {
			if field := t.Field(i); field.Embedded() {
				return p.of(field.Type())
			} else if field.Exported() {
				return field.Name() + " " + p.of(field.Type())
			}
			return ""
		}) + "}"
	case *types.Interface:
		if t.IsImplicit() {
			return p.of(t.EmbeddedType(0))
		}
		return "interface {" + enclosed("\n\t", "\n\t", "\n", t.NumEmbeddeds()+t.NumExplicitMethods(), func(i int) string {
			if i < t.NumEmbeddeds() {
				return p.of(t.EmbeddedType(i))
			}
			method := t.ExplicitMethod(i - t.NumEmbeddeds())
			return method.Name() + p.signature(method.Signature())
		}) + "}"
	}
	return t.String()
}

// The parts that are not empty, between brackets; nothing if there are none.
func enclosed(open, separator, close string, count int, part func(int) string) string {
	var parts []string
	for i := range count {
		if text := part(i); text != "" {
			parts = append(parts, text)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return open + strings.Join(parts, separator) + close
}
