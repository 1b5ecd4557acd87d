//! The declarations of the packages in `node_modules`.

use cfdb_core::language::{Naming, Standard};
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Sources};

use crate::support::{Workspace, check, check_calls};

const INSTALLED: &str = r#"
    //- package.json
    { "dependencies": { "db": "1", "@acme/plain": "1", "shapes": "1", "bare": "1", "absent": "1" } }
    //- node_modules/db/package.json
    { "name": "db", "version": "1.2.0", "exports": { ".": { "types": "./dist/index.d.ts", "default": "./dist/index.js" } } }
    //- node_modules/db/dist/index.d.ts
    export * from "./pool.js"
    export * as tools from "./tools.js"
    //- node_modules/db/dist/pool.d.ts
    import { EventEmitter } from "node:events"
    import type { Lazy } from "inner"
    declare class Base extends EventEmitter {
        query<R>(text: string): Lazy<R[]>
        /** @deprecated since 1.1, use query */
        run(text: string): void
        /** @deprecated */
        end(force: boolean): void
        end(): void
        extra: any
    }
    export interface Client extends Base { release(): void }
    export declare class Pool { connect(): Promise<Client>; each(f: (client: Client) => void): void }
    //- node_modules/db/dist/tools.d.ts
    /** @deprecated */
    export declare function ancient(): string
    //- node_modules/db/node_modules/inner/package.json
    { "name": "inner", "version": "1.0.0", "types": "lazy.d.ts" }
    //- node_modules/db/node_modules/inner/lazy.d.ts
    export interface Lazy<T> extends Promise<T> {}
    //- node_modules/@types/acme__plain/package.json
    { "name": "@types/acme__plain", "version": "3.0.0" }
    //- node_modules/@types/acme__plain/index.d.ts
    declare function plain(): plain.App
    declare namespace plain { interface App { listen(): App } }
    export = plain
    //- node_modules/shapes/package.json
    { "name": "shapes", "version": "1.0.0", "typings": "index.d.ts" }
    //- node_modules/shapes/index.d.ts
    export interface Shape<T> { output: T; trim(): this }
    export type Infer<S> = S extends Shape<infer T> ? T : never
    export type Loop<T> = T extends Shape<infer U> ? Loop<T> : Loop<T[]>
    export declare function text(): Shape<string>
    export declare function object<F>(fields: F): Shape<{ [K in keyof F]: Infer<F[K]> }>
    export declare const log: { [K in "info" | "warn"]: () => void }
    //- node_modules/bare/package.json
    { "name": "bare", "version": "1.0.0", "main": "index.js" }
    //- node_modules/bare/index.js
    exports.go = () => 1
"#;

#[test]
fn types_pass_through_an_installed_package() {
    let text = r#"
        import { Pool, tools, type Client } from "db"
        import plain from "@acme/plain"
        import { object, text, log, type Infer, type Loop } from "shapes"
        import { go } from "bare"
        class Row { save() {} }
        function isPool(value: unknown): value is Pool { return true }
        const user = object({ name: text() })
        export async function run(written: Client, data: Infer<typeof user>, endless: Loop<Row>) {
            const pool = new Pool(), client = await pool.connect() // => db:Pool, db:Pool.connect
            const [row] = await client.query<Row>("a") // => db:Base.query + db:Client.query
            row.save(); written.release() // => Row.save, db:Client.release
            pool.each((it) => it.release()) // => db:Pool.each, db:Client.release
            client.on("a") // => db:Base.on + db:Client.on + events:EventEmitter.on
            tools.ancient().trim() // => db:tools.ancient, globalThis:String.trim
            plain().listen().listen() // => @acme/plain:default, @acme/plain:App.listen, @acme/plain:App.listen
            data.name.trim(); log.warn(); go() // => globalThis:String.trim, shapes:log.warn, bare:go
            if (isPool(written)) written.connect() // => isPool, db:Client.connect + db:Pool.connect
            endless.save(); client.own.save() // => shapes:Loop.save, Row.save
        }
        declare module "db" { interface Client { own: Row } }
    "#;
    check(&[text, INSTALLED].concat(), L::CALL_SITE, |graph, site| {
        let mut names: Vec<_> = graph.names(site, E::CALLS).split(" + ").map(str::to_owned).collect();
        names.sort();
        names.join(" + ")
    });
}

#[test]
fn a_name_that_a_package_lacks_or_leaves_untyped_is_in_doubt() {
    let text = r#"
        import { Pool, Pol, type Client } from "db"
        import { other } from "absent"
        export function run(client: Client) {
            new Pool(); new Pol(); other() // => Pol
            client.release(); client.extra.wipe() // => wipe
        }
    "#;
    check(&[text, INSTALLED].concat(), L::CALL_SITE, |_, site| {
        if site.str("unbound").is_empty() { String::new() } else { site.str("callee_name").to_owned() }
    });
}

#[test]
fn an_install_is_noticed_and_tells_versions_and_deprecations() {
    let code = "import { tools, type Client } from 'db'\nexport function f(c: Client) { tools.ancient(); c.run(''); c.end() }";
    let (workspace, cache) = (Workspace::new(&[code, INSTALLED].concat()), tempfile::tempdir().unwrap());
    let read = || {
        let mut facts =
            workspace.extract(&Layer::EXTRACTED, camino::Utf8Path::from_path(cache.path())).unwrap().facts;
        facts.canonicalize();
        let versions = facts.nodes_of(L::CRATE).filter(|it| !it.str("version").is_empty());
        let deprecated = facts.nodes_of(L::ITEM).filter(|it| it.flag("is_deprecated"));
        let mut found: Vec<String> = versions
            .map(|it| format!("{} {}", it.str("name"), it.str("version")))
            .chain(deprecated.map(|it| format!("{} {}", it.str("qname"), it.str("deprecation_since"))))
            .collect();
        found.sort();
        found.join(", ")
    };
    let (installed, away) = (workspace.root.join("node_modules"), workspace.root.join("ignored"));
    std::fs::rename(&installed, &away).unwrap();
    assert_eq!(read(), "");
    std::fs::rename(&away, &installed).unwrap();
    assert_eq!(
        read(),
        "@acme/plain 3.0.0, bare 1.0.0, db 1.2.0, db:Base.run 1.1, db:Client.run 1.1, db:tools.ancient , shapes 1.0.0"
    );
    workspace.write("node_modules/db/package.json", r#"{ "version": "2.0.0", "types": "dist/tools.d.ts" }"#);
    assert_eq!(read(), "@acme/plain 3.0.0, bare 1.0.0, db 2.0.0, shapes 1.0.0");
}

#[cfg(unix)]
#[test]
fn a_package_of_pnpm_sees_its_own_dependencies() {
    let workspace = Workspace::new(
        r#"
        //- web/package.json
        { "name": "web", "dependencies": { "a": "1" } }
        //- web/a.ts
        import { make } from "a"; make().go()
        //- node_modules/.pnpm/a@1/node_modules/a/index.d.ts
        import { B } from "b"; export declare function make(): B
        //- node_modules/.pnpm/a@1/node_modules/b/index.d.ts
        export declare class B { go(): void }
        "#,
    );
    std::fs::create_dir(workspace.root.join("web/node_modules")).unwrap();
    let store = "../../node_modules/.pnpm/a@1/node_modules/a";
    std::os::unix::fs::symlink(store, workspace.root.join("web/node_modules/a")).unwrap();
    let graph = workspace.graph();
    let site = graph.facts.nodes_of(L::CALL_SITE).find(|site| site.str("callee_name") == "go").unwrap();
    assert_eq!(graph.names(site, E::CALLS), "b:B.go");
}

#[test]
fn a_name_in_a_rule_is_looked_up_in_the_declarations() {
    let workspace = Workspace::new(INSTALLED);
    let sources = Sources::new(workspace.root.clone(), vec!["package.json".to_owned()]);
    let verdict = |qname| match cfdb_typescript::TypeScript.installed(qname, &sources, None) {
        Standard::Defined => "defined".to_owned(),
        Standard::Missing { nearest } => nearest.unwrap_or_default(),
        _ => "silent".to_owned(),
    };
    for qname in
        ["db:Pool", "db:Client.query", "db:tools.ancient", "@acme/plain:App.listen", "@acme/plain:default"]
    {
        assert_eq!(verdict(qname), "defined", "{qname}");
    }
    assert_eq!(["db:Client.qurey", "db:Poool.connect"].map(verdict), ["db:Client.query", "db:Pool.connect"]);
    assert_eq!(["absent:f", "bare:go"].map(verdict), ["silent"; 2]);
}

#[test]
fn common_results_of_the_standard_library_have_their_types() {
    check_calls(
        r#"
        import { createHash } from "node:crypto"
        new Date().toISOString().split("T") // => globalThis:Date, globalThis:Date.toISOString, globalThis:String.split
        process.env.MODE.trim() // => globalThis:String.trim
        document.createElement("canvas").toDataURL() // => globalThis:document.createElement, globalThis:HTMLCanvasElement.toDataURL
        createHash("md5").update("a").digest() // => crypto:createHash, crypto:Hash.update, crypto:Hash.digest
        "#,
    );
}
