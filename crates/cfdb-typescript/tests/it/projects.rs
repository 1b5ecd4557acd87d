//! Module resolution and the choice of files, in projects as people lay them out.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::{Workspace, check_calls};

#[test]
fn a_tsconfig_may_extend_a_package_and_set_paths_alone() {
    check_calls(
        r#"
        //- node_modules/@shared/config/base.json
        { "compilerOptions": { "paths": { "~/*": ["${configDir}/lib/*"] }, "customConditions": ["own"] } }
        //- tsconfig.json
        { "extends": "@shared/config/base.json" }
        //- package.json
        { "name": "self", "exports": { "./*": { "own": "./lib/*.ts", "default": "./other/*.js" } } }
        //- lib/t.ts
        export function t() {}
        //- other/t.js
        export function t() {}
        //- a.ts
        import { t } from "~/t"
        import { t as u } from "self/t"
        t(); u() // => lib/t.ts:t, lib/t.ts:t
        "#,
    );
}

#[test]
fn each_referenced_project_has_its_own_paths() {
    check_calls(
        r#"
        //- tsconfig.json
        { "files": [], "references": [{ "path": "./tsconfig.app.json" }, { "path": "./server" }] }
        //- tsconfig.app.json
        { "include": ["app"], "compilerOptions": { "paths": { "@/*": ["./app/*"] } } }
        //- server/tsconfig.json
        { "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["*"] }, "rootDirs": [".", "./generated"] } }
        //- app/t.ts
        export function t() {}
        //- app/a.ts
        import { t } from "@/t"; t() // => app/t.ts:t
        //- app/only.ts
        export function only() {}
        //- test/unlisted.ts
        import { only } from "@/only"; only() // => app/only.ts:only
        //- server/t.mts
        export function t() {}
        //- server/generated/g.ts
        export function g() {}
        //- server/a.ts
        import { t } from "@/t.mjs"; import { g } from "./g"; t(); g() // => server/t.mts:t, server/generated/g.ts:g
        "#,
    );
}

#[test]
fn workspace_packages_are_linked_to_their_source_with_nothing_installed_or_built() {
    let packages = r#"
        //- packages/plain/package.json
        { "name": "@shop/plain", "main": "main.ts" }
        //- packages/plain/main.ts
        export function plain() {}
        //- packages/built/package.json
        { "name": "built", "exports": { ".": { "types": "./dist/types/index.d.ts" }, "./dual": { "import": "./esm.mjs", "require": "./cjs.cjs" } } }
        //- packages/built/src/index.ts
        export function built() {}
        //- packages/built/esm.mjs
        export function dual() {}
        //- packages/built/cjs.cjs
        exports.dual = () => {}
        //- packages/out/package.json
        { "name": "out", "main": "compiled/entry.js" }
        //- packages/out/tsconfig.json
        { "extends": "@shop/plain/base.json", "compilerOptions": { "outDir": "compiled" } }
        //- packages/plain/base.json
        {}
        //- packages/out/src/entry.ts
        export function out() {}
        //- samples/react/package.json
        { "name": "react" }
        //- samples/react/index.js
        export function useId() {}
        //- packages/app/package.json
        { "name": "app", "dependencies": { "@shop/plain": "^1.0.0", "built": "*", "out": "1", "react": "19" } }
        //- packages/app/a.ts
        import { plain } from "@shop/plain"; plain() // => packages/plain/main.ts:plain
        import { built } from "built"; built() // => packages/built/src/index.ts:built
        import { dual } from "built/dual"; dual() // => packages/built/esm.mjs:dual
        require("built/dual").dual() // => packages/built/cjs.cjs:dual
        import { out } from "out"; out() // => packages/out/src/entry.ts:out
        import { useId } from "react"; useId() // => react:useId
    "#;
    for members in [
        "//- package.json\n{ \"workspaces\": [\"packages/*\"] }",
        "//- package.json\n{ \"workspaces\": { \"packages\": [\"packages/**\"] } }",
        "//- pnpm-workspace.yaml\npackages:\n  - 'packages/*' # ours\n  - '!samples/*'\ncatalog:\n  - samples/*",
    ] {
        let text = format!("{members}\n{packages}");
        check_calls(&text);
        let graph = Workspace::new(&text).graph();
        let named = |label, name| graph.facts.nodes_of(label).find(|node| node.str("name") == name).unwrap();
        let dependencies = graph.targets(named(L::CRATE, "app"), E::DEPENDS_ON);
        assert_eq!(dependencies.iter().filter(|package| !package.flag("is_extern")).count(), 3);
        assert_eq!(named(L::ITEM, "built").list("paths"), ["built:built"]);
    }
}

#[test]
fn every_script_is_read_whatever_a_tsconfig_includes() {
    let workspace = Workspace::new(
        r#"
        //- tsconfig.json
        { "include": ["src"], "exclude": ["src/old", "**/*.test.ts"] }
        //- src/a.ts
        import "./old/imported"
        //- src/plain.js
        1
        //- src/a.test.ts
        1
        //- src/old/imported.ts
        1
        //- src/old/forgotten.ts
        1
        //- scripts/build.ts
        1
        //- tool/package.json
        { "name": "tool" }
        //- tool/index.js
        1
        "#,
    );
    let extraction = workspace.extract(&[], None).unwrap();
    let mut files: Vec<_> = extraction.facts.nodes_of(L::FILE).map(|file| file.str("path")).collect();
    files.sort();
    let scripts: Vec<_> = workspace.files().into_iter().filter(|path| !path.ends_with(".json")).collect();
    assert_eq!(files, scripts);
    assert_eq!(extraction.warnings.len(), 0);
}

#[test]
fn a_script_that_is_not_compiled_declares_no_globals_for_others() {
    check_calls(
        r#"
        //- tsconfig.json
        { "include": ["src"] }
        //- public/shim.js
        function fetch() {}
        fetch() // => public/shim.js:fetch
        //- vendor/setup.js
        function setUp() {}
        //- src/a.ts
        import "../vendor/setup"
        fetch(); setUp() // => globalThis:fetch, vendor/setup.js:setUp
        "#,
    );
}

#[test]
fn an_imported_script_is_read_though_it_was_not_found() {
    check_calls(
        r#"
        //- tsconfig.json
        { "compilerOptions": { "baseUrl": ".", "paths": { "~/*": ["./*"] } } }
        //- ignored/one.ts
        import { two } from "./two/index.js"; import { f } from "../lib/f"
        export function one() { two(); f() } // => ignored/two/index.ts:two, lib/f.ts:f
        //- ignored/two/index.ts
        export function two() {}
        //- lib/f.ts
        export function f() {}
        //- a.ts
        import { one } from "~/ignored/one"; one() // => ignored/one.ts:one
        import { two } from "ignored/two"; two() // => ignored/two/index.ts:two
        import { f } from "~/lib//f"; import { f as g } from ".//lib///f"; f(); g() // => lib/f.ts:f, lib/f.ts:f
        "#,
    );
}

#[test]
fn a_member_is_bound_however_its_build_is_laid_out() {
    // How it is asked for, the specifier's end, its manifest, its tsconfig's options, and its source.
    let cases = [
        ("workspace:lib@*", "", r#""main": "src/main.ts""#, "", "src/main.ts"),
        ("workspace:../lib", "", r#""main": "src/main.ts""#, "", "src/main.ts"),
        ("file:../lib", "/sub", r#""exports": { "./*": "./dist/*.js" }"#, "", "src/sub.ts"),
        ("link:../lib", "/sub", r#""exports": { "./sub": "./dist/sub.js" }"#, "", "src/sub/index.ts"),
        ("*", "", r#""main": "o/main.js""#, r#""rootDir": "ts", /* ours */ "outDir": "o","#, "ts/main.ts"),
        ("*", "", r#""types": "d/main.d.ts""#, r#""declarationDir": "d""#, "src/main.ts"),
        ("*", "", r#""source": "app/main.ts", "main": "dist/index.js""#, "", "app/main.ts"),
        (
            "*",
            "",
            r#""exports": { "source": "./app/main.ts", "default": "./dist/all.js" }"#,
            "",
            "app/main.ts",
        ),
    ];
    for (range, subpath, manifest, options, source) in cases {
        let name = if range == "*" { "lib" } else { "alias" };
        let text = format!(
            r#"//- package.json
            {{ "workspaces": ["p/*"] }}
            //- p/lib/package.json
            {{ "name": "lib", {manifest} }}
            //- p/lib/tsconfig.build.json
            {{ "compilerOptions": {{ {options} }} }}
            //- p/lib/{source}
            export function f() {{}}
            //- p/app/package.json
            {{ "name": "app", "dependencies": {{ "{name}": "{range}" }} }}
            //- p/app/a.ts
            import {{ f }} from "{name}{subpath}"; f() // => p/lib/{source}:f"#
        );
        check_calls(&text);
        let graph = Workspace::new(&text).graph();
        assert!(graph.facts.nodes_of(L::CRATE).all(|package| package.str("name") != "alias"), "{range}");
        assert_eq!(graph.facts.edges_of(E::DEPENDS_ON).count(), 1);
    }
}

#[test]
fn a_frameworks_default_aliases_hold_before_it_has_generated_its_tsconfig() {
    check_calls(
        r#"
        //- kit/svelte.config.js
        export default {}
        //- kit/src/lib/f.ts
        export function f() {}
        //- kit/src/a.ts
        import { f } from "$lib/f"; f() // => kit/src/lib/f.ts:f
        import { goto } from "$app/navigation"; goto() // => $app/navigation:goto
        //- nuxt/nuxt.config.ts
        export default {}
        //- nuxt/app/composables/f.ts
        export function f() {}
        //- nuxt/server/a.ts
        import { f } from "~/composables/f"; f() // => nuxt/app/composables/f.ts:f
        import { f as g } from "~~/app/composables/f"; g() // => nuxt/app/composables/f.ts:f
        "#,
    );
}

#[test]
fn what_is_no_dependency_never_becomes_one() {
    for specifier in
        ["lib/admin", "~/x", "#imports", "$lib/x", "@/x", "@utils", "/src/x", "exact", "./Gone.vue"]
    {
        let graph = Workspace::new(&format!(
            r#"import {{ f }} from "{specifier}"; f()
            //- tsconfig.json
            {{ "compilerOptions": {{ "paths": {{ "exact": ["./gone.ts"] }} }} }}
            //- svelte.config.js
            export default {{ kit: {{ files: {{ lib: "other" }} }} }}
            //- src/lib/x.ts
            export function f() {{}}
            //- lib/package.json
            {{ "name": "lib", "exports": {{ "./admin": "./dist/admin.js" }} }}
            //- lib/src/tools/admin.ts
            export function f() {{}}"#
        ))
        .graph();
        let gaps: Vec<_> = graph.facts.nodes_of(L::GAP).map(|gap| gap.str("kind")).collect();
        assert_eq!((gaps, graph.facts.edges_of(E::CALLS).count()), (vec!["missing_file"], 0), "{specifier}");
    }
}

#[test]
fn a_broken_configuration_is_an_error_with_its_line() {
    let cases = [
        (
            "//- tsconfig.json\n{\n  // fine\n  \"compilerOptions\": {\n    \"strict\" true\n  }\n}",
            "tsconfig.json:4:",
        ),
        (
            "//- tsconfig.json\n{ \"extends\": \"./base\" }\n//- base.json\n{\n\"include\": 3\n}",
            "base.json:2:",
        ),
        ("//- tsconfig.json\n{\n\n\"extends\": \"./gone.json\" }", "tsconfig.json:3:"),
        (
            "//- tsconfig.json\n{\n\"extends\": \"./b.json\" }\n//- b.json\n{\n\"extends\": \"./tsconfig.json\" }",
            ".json:2:",
        ),
        (
            "//- tsconfig.json\n{ \"references\": [{ \"path\": \"./b.json\" }] }\n//- b.json\n\n\n{ oops }",
            "b.json:3:",
        ),
        ("//- package.json\n{\n\"name\": }", "package.json:2:"),
    ];
    for (files, place) in cases {
        let error = Workspace::new(&format!("1\n{files}")).extract(&[], None).expect_err(files);
        assert!(
            error.message.contains(place) && !error.message.contains("/_/"),
            "{files}\n{}",
            error.message
        );
    }
}

#[test]
fn a_base_that_an_install_or_a_build_would_bring_is_a_warning() {
    for base in ["@tsconfig/node20/tsconfig.json", "astro/tsconfigs/strict", "./.svelte-kit/tsconfig.json"] {
        let workspace = Workspace::new(&format!("1\n//- tsconfig.json\n{{\n\"extends\": \"{base}\" }}"));
        let warnings = workspace.extract(&[], None).unwrap().warnings;
        assert!(warnings[0].message.starts_with("tsconfig.json:2:"), "{warnings:?}");
    }
}

#[test]
fn an_import_that_names_no_file_is_a_gap() {
    let text = r#"import "./gone"
        import "@/gone"
        import "./ignored/generated/client"
        import "./style.css"; import "./logo.svg?raw"; import "./data.json"; import "some-package"
        import "../dist/bundle"; require("./data")
        //- data.json
        1
        //- ignored/generated/client.ts
        1
    "#;
    let facts = Workspace::new(text).graph().facts;
    let mut gaps: Vec<_> = facts
        .nodes_of(L::GAP)
        .map(|gap| (gap.int("line"), gap.str("kind"), gap.flag("is_blocking")))
        .collect();
    gaps.sort();
    assert_eq!(
        gaps,
        [
            (1, "missing_file", false),
            (2, "missing_file", false),
            (3, "generated_file", false),
            (5, "generated_file", false)
        ]
    );
}
