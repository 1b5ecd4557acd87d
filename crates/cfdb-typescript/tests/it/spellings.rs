//! One thing has one name, however it is reached.

use cfdb_core::{EdgeLabel as E, Label as L};
use cfdb_typescript::{StandardName, canonical_qname, standard_name};

use crate::support::{Workspace, check, check_calls};

/// Checks what each call site is bound to, leaving out `globalThis:`.
#[track_caller]
fn check_globals(text: &str) {
    check(text, L::CALL_SITE, |graph, site| graph.names(site, E::CALLS).replace("globalThis:", ""));
}

#[test]
fn a_global_is_the_same_through_the_global_object_and_through_node() {
    check_globals(
        r#"
        //- a.ts
        import proc, { exit } from "node:process"
        import * as out from "console"
        import { Buffer as B } from "buffer"
        import { webcrypto } from "node:crypto"
        const { setTimeout: later } = require("timers"), g = globalThis as any, w = window as { fetch(): void }
        proc.exit(); exit(); out.log(); B.from() // => process.exit, process.exit, console.log, Buffer.from
        later(); webcrypto.subtle.digest() // => setTimeout, crypto.subtle.digest
        self.fetch(); global.fetch(); window.self["fetch"]() // => fetch, fetch, fetch
        ;(globalThis as any).fetch(); g.fetch(); w.fetch() // => fetch, fetch, w.fetch + fetch
        ;(Date as any).now(); (process as unknown as { exit: any }).exit() // => Date.now, exit + process.exit
        //- worker.ts
        declare const self: ServiceWorkerGlobalScope, process: any
        export const run = () => [self.fetch(), process.exit()] // => fetch, process.exit
        "#,
    );
}

#[test]
fn a_subpath_is_a_member_of_its_package() {
    check_calls(
        r#"
        import fsp, { readFile } from "node:fs/promises"
        import { promises } from "fs"
        import * as posix from "path/posix"
        import clone from "lodash/cloneDeep.js"
        import _, * as all from "lodash"
        import { format } from "date-fns/format"
        import { de } from "date-fns/locale"
        readFile(); fsp.rm(); promises.rm() // => fs:promises.readFile, fs:promises.rm, fs:promises.rm
        posix.join(); format(); de.match() // => path:posix.join, date-fns:format, date-fns/locale:de.match
        clone(); _.cloneDeep(); all.default.cloneDeep() // => lodash:cloneDeep, lodash:cloneDeep, lodash:cloneDeep
        require("lodash/map")(); require("lodash/map").default() // => lodash:map, lodash:map
        "#,
    );
}

#[test]
fn a_function_that_is_invoked_indirectly_or_handed_on_is_a_site() {
    let text = r#"
        import { execSync } from "child_process"
        import { EOL } from "os"
        import { map, MAX, create } from "pkg"
        const made = create(), tied = execSync.bind(null, "ls")
        execSync.call(null) // => indirect child_process:execSync, direct globalThis:Function.call
        map.apply(null) // => indirect pkg:map, direct globalThis:Function.apply
        made.call(null) // => indirect made, ?
        Reflect.apply(Date.parse) // => direct globalThis:Reflect.apply, indirect globalThis:Date.parse
        ;(0, execSync)(); tied() // => direct child_process:execSync, indirect tied + child_process:execSync
        ;[process.exit, map, MAX, EOL, process.env, Number] // => indirect globalThis:process.exit, indirect pkg:map
    "#;
    check(text, L::CALL_SITE, |graph, site| {
        format!("{} {}", site.str("reached"), graph.names(site, E::CALLS)).trim().to_owned()
    });
}

#[test]
fn a_lazy_component_stands_for_what_it_loads() {
    let text = r#"
        //- c.tsx
        export default function Chart() {}
        export function Table() {}
        //- a.tsx
        import React from "react"
        import later from "next/dynamic"
        const A = React.lazy(() => import("./c"))
        const B = later(() => import("./c").then((m) => m.Table), { ssr: false })
        const C = React.lazy(() => import("./c").then(({ Table }) => ({ default: Table })))
        const D = defineAsyncComponent({ loader: async () => (await import("./c")).Table })
        const E = memoize(() => import("./c"))
        const routes = [{ component: () => import("./c") }] // => Chart
        ;[<A />, <B />, <C />, <D />, <E />] // => A + Chart, B + Table, C + Table, D + Table, E
    "#;
    check(text, L::CALL_SITE, |graph, site| {
        graph.names(site, E::CALLS).replace("a.tsx:", "").replace("c.tsx:", "")
    });
}

#[test]
fn a_member_of_a_standard_class_is_named_after_the_class_that_declares_it() {
    check_globals(
        r"
        function run(div: HTMLDivElement, doc: Document, url: URL, items: string[] | Set<string>) {
            div.appendChild(); document.body.appendChild() // => Node.appendChild, Node.appendChild + document.body.appendChild
            window.addEventListener() // => EventTarget.addEventListener + addEventListener
            doc.write(); document.write() // => document.write, document.write
            localStorage.setItem(); url.searchParams.get() // => Storage.setItem + localStorage.setItem, URL.searchParams.get + URLSearchParams.get
            document.location.reload(); items.has() // => document.location.reload + location.reload, Set.has
        }
        ",
    );
    let text = r"
        function run(doc: Document, storage: Storage, items: string[]) {
            const { env } = globalThis.process, p = process
            doc.cookie = ''; items.length // => document.cookie, Array.length
            env.A; p.env // => process.env.A, process.env
            storage.length; env.A.length // => Storage.length supposed, process.env.A, String.length
        }
    ";
    check(text, L::REFERENCE, |graph, reference| {
        let name = graph.names(reference, E::REFERS_TO).replace("globalThis:", "");
        format!("{name} {}", reference.str("unbound")).trim().to_owned()
    });
}

#[test]
fn every_spelling_has_one_canonical_qname() {
    let spellings = [
        (
            "globalThis:process.exit",
            "process:exit node:process:exit process:default.exit globalThis:NodeJS.Process.exit",
        ),
        ("globalThis:process", "process:default"),
        (
            "globalThis:fetch",
            "globalThis:self.fetch globalThis:window.fetch globalThis:Window.fetch globalThis:fetch.call",
        ),
        ("globalThis:Element.innerHTML", "globalThis:HTMLDivElement.prototype.innerHTML"),
        ("react:useId", "globalThis:React.useId react:default.useId"),
        ("fs:readFile", "node:fs:readFile"),
        ("fs:promises.readFile", "node:fs/promises:readFile"),
        ("lodash:cloneDeep", "lodash/cloneDeep:default lodash/cloneDeep.js:default"),
        ("child_process:execSync", "child_process:execSync.call child_process:execSync.bind"),
    ];
    for (canonical, others) in spellings {
        others.split(' ').chain([canonical]).for_each(|other| assert_eq!(canonical_qname(other), canonical));
    }
    let own = "src/a.ts:api.call a.ts:default.x std::process::exit shop.cart.add fetch : a: :a a:. node:fs express:default \
        globalThis:Reflect.apply globalThis:Function.call dgram:Socket.bind lodash:bind inversify:Container.bind \
        globalThis:Response.json globalThis:Document.parseHTMLUnsafe";
    own.split(' ').for_each(|qname| assert_eq!(canonical_qname(qname), qname));
}

#[test]
fn an_item_has_its_other_spellings_as_paths() {
    let facts =
        Workspace::new("process.exit(); require('fs').promises.rm(); require('lodash').map()").graph().facts;
    let paths =
        |qname: &str| facts.nodes_of(L::ITEM).find(|item| item.str("qname") == qname).unwrap().list("paths");
    assert_eq!(
        paths("globalThis:process.exit"),
        ["globalThis:NodeJS.Process.exit", "node:process:exit", "process:exit"]
    );
    assert_eq!(paths("fs:promises.rm"), ["fs/promises:rm", "node:fs/promises:rm", "node:fs:promises.rm"]);
    assert_eq!(paths("lodash:map"), ["lodash/map:default"]);
}

#[test]
fn a_standard_name_is_known_missing_or_beyond_telling() {
    let known = "globalThis:Date.now globalThis:Array.push globalThis:document.cookie globalThis:localStorage.setItem \
        globalThis:navigator.clipboard.writeText globalThis:process.hrtime.bigint globalThis:importScripts \
        globalThis:Intl.DateTimeFormat.format globalThis:require.resolve globalThis:Buffer.from fs:promises.readFile \
        fs:promises.FileHandle.close assert:strict.equal http:Server.listen fs:default test:describe";
    known.split(' ').for_each(|qname| assert_eq!(standard_name(qname), StandardName::Known, "{qname}"));
    let unknown = "globalThis:process.env.TX globalThis:localStorage.theme axios:get sqlite:open src/a.ts:f std::fs::raed";
    unknown.split(' ').for_each(|qname| assert_eq!(standard_name(qname), StandardName::Unknown, "{qname}"));
    let missing = [
        ("globalThis:Date.nwo", Some("globalThis:Date.now")),
        ("globalThis:Dtae.now", Some("globalThis:Date.now")),
        ("globalThis:fecth", Some("globalThis:fetch")),
        ("globalThis:localStorage.setItme", Some("globalThis:localStorage.setItem")),
        ("fs:promises.readFiel", Some("fs:promises.readFile")),
        ("globalThis:useRuntimeConfig", None),
    ];
    for (qname, nearest) in missing {
        assert_eq!(standard_name(qname), StandardName::Missing { nearest: nearest.map(str::to_owned) });
    }
}

/// Also shows that no name of the index leads the look-up round in a circle.
#[test]
fn the_canonical_qname_of_each_standard_name_is_known_and_stays() {
    let mut wrong = Vec::new();
    for line in include_str!("../../src/standard/index.tsv").lines() {
        let (scope, words) = (line.split('\t').next().unwrap(), line.rsplit('\t').next().unwrap());
        let names = words.split_whitespace().filter(|word| *word != "*");
        for name in names.map(|word| word.trim_start_matches('.').split(['(', '=']).next().unwrap()) {
            let qname = canonical_qname(&format!("{scope}.{name}").replace(":.", ":"));
            if canonical_qname(&qname) != qname || standard_name(&qname) != StandardName::Known {
                wrong.push(qname);
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}
