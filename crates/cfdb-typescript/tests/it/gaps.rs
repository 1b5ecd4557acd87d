//! What is not read says which names it may hold.

use cfdb_core::{EdgeLabel as E, Label as L, Node};
use cfdb_extract::accounting::leftovers;

use crate::support::Workspace;

fn names(gap: &Node, name: &str) -> bool {
    gap.list("names").iter().any(|listed| listed == name)
}

#[test]
fn a_file_that_is_not_read_is_a_gap_with_names_that_an_import_leads_to() {
    let component = "//- web/package.json\n{ \"name\": \"web\" }\n//- web/tests/A.mdx\n<script>\nimport db from './db'\n</script>\n{wipe()}\n";
    let alone = Workspace::new(component).graph();
    let gap = alone.facts.nodes_of(L::GAP).next().unwrap();
    let path = "web/tests/A.mdx";
    assert_eq!(
        ["kind", "crate", "language", "module_qpath"].map(|key| gap.str(key)),
        ["skipped_file", "web", "typescript", path]
    );
    assert_eq!((gap.int("end_line"), gap.flag("is_test"), gap.flag("is_blocking")), (4, true, false));
    assert!(names(gap, "wipe") && names(gap, "default"));

    let graph =
        Workspace::new(&format!("import A from './{path}'\nimport B from 'web/tests/A.mdx'\n{component}"))
            .graph();
    let modules: Vec<_> =
        graph.facts.nodes_of(L::IMPORT).map(|import| graph.names(import, E::IMPORTED_FROM)).collect();
    assert_eq!(modules, [path; 2]);
}

#[test]
fn a_file_that_is_skipped_gives_its_names() {
    let utf16: Vec<u8> = "\u{feff}1\nwipe()".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let minified = format!("1\n{}", "a=wipe(b);".repeat(300));
    for bytes in [&utf16[..], minified.as_bytes(), b"wipe()\n// caf\xe9", b"\0\xff\nwipe()"] {
        let workspace = Workspace::new("1");
        workspace.write("b.js", bytes);
        let facts = workspace.graph().facts;
        let gap = facts.nodes_of(L::GAP).next().unwrap();
        assert_eq!((gap.int("line"), gap.int("end_line"), names(gap, "wipe")), (1, 2, true), "{gap:?}");
    }
}

#[test]
fn nothing_is_lost_around_a_syntax_error() {
    for text in [
        "const a = `x\nwipe()\nconst b = `\nlast`",
        "class A {\n  m() { wipe( }\n}\nother.call()",
        "wipe()\n/* open\nother()",
        &format!("{}wipe()", "const = )\nfine()\n".repeat(30)),
    ] {
        let facts = Workspace::new(text).graph().facts;
        assert_eq!(leftovers(&facts, [("a.ts", text)]), [], "{text}");
        assert!(facts.nodes_of(L::GAP).any(|gap| names(gap, "wipe")), "{text}");
        assert!(facts.nodes_of(L::GAP).all(|gap| !gap.list("names").is_empty()), "{text}");
    }
}

#[test]
fn a_gap_names_what_its_imports_stand_for() {
    let text = "import d, { wipe as w, kept as k } from './db'\nconst = ) w(d)\n//- db.ts\nexport default function drop() {}";
    let facts = Workspace::new(text).graph().facts;
    let gap = facts.nodes_of(L::GAP).find(|gap| gap.int("line") == 2).unwrap();
    assert_eq!(gap.list("names"), ["const", "d", "default", "drop", "w", "wipe"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_folder_hides_nothing() {
    let workspace =
        Workspace::new("import { f } from './inside/f'; f()\n//- lib/f.ts\nexport function f() {}");
    workspace.write("../shared/x.ts", "wipe()");
    for (link, target) in [("inside", "lib"), ("outside", "../shared"), ("nowhere", "gone")] {
        std::os::unix::fs::symlink(target, workspace.root.join(link)).unwrap();
    }
    let graph = workspace.graph();
    let blocking: Vec<_> = graph
        .facts
        .nodes_of(L::GAP)
        .filter(|gap| gap.flag("is_blocking"))
        .map(|gap| gap.str("file"))
        .collect();
    assert_eq!(blocking, ["outside"]);
    assert_eq!(graph.names(graph.facts.nodes_of(L::CALL_SITE).next().unwrap(), E::CALLS), "lib/f.ts:f");
}
