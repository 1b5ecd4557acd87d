//! Every source file of a checkout or a revision is read, excluded or a gap.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::inert::{marker, ran, refusing_server};
use crate::support::{Workspace, column};

const CLOCK: &str = "export const now = () => Date.now()\n";
const BAN: &str = "MATCH (s:CallSite)-[:CALLS]->(:Item {qname: 'globalThis:Date.now'}) RETURN s.file AS file";

fn web(files: &str) -> Workspace {
    Workspace::new(&format!(
        "//- package.json\n{{\"name\": \"web\"}}\n//- src/a.ts\nexport const a = 1\n//- .cfdb/rules/ban.cypher\n{BAN}\n{files}"
    ))
}

fn files(workspace: &Workspace) -> Value {
    column(&workspace.rows("MATCH (f:File) RETURN f.path AS path ORDER BY path"), "path")
}

/// Each gap as `kind file language crate`, then `blocking` if it is, and `Date` if that is among its names.
#[track_caller]
fn check_gaps(workspace: &Workspace, args: &[&str], expected: &[&str]) {
    let dump = workspace.cfdb(&[&["dump"], args].concat()).exits(0).stdout;
    let facts = dump.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let describe = |fact: Value| {
        let gap = &fact["props"];
        let mut words: Vec<&str> =
            ["kind", "file", "language", "crate"].iter().filter_map(|key| gap[key].as_str()).collect();
        words.extend((gap["is_blocking"] == true).then_some("blocking"));
        words.extend(gap["names"].as_array().filter(|names| names.contains(&json!("Date"))).map(|_| "Date"));
        words.retain(|word| !word.is_empty());
        words.join(" ")
    };
    let mut gaps: Vec<String> = facts.filter(|fact| fact["label"] == "Gap").map(describe).collect();
    gaps.sort();
    assert_eq!(gaps, expected);
}

/// Stores a snapshot, and gives the name of its keyspace.
fn extract(workspace: &Workspace, args: &[&str]) -> String {
    let reply = workspace.cfdb(&[&["extract"], args].concat()).exits(0).json();
    reply["snapshot"]["keyspace"].as_str().unwrap().to_owned()
}

fn clone(origin: &Workspace, options: &str) -> Workspace {
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    let clone = Workspace::new("");
    let url = format!("file://{}", origin.root.display());
    clone.shell(&format!("git -c protocol.file.allow=always clone -q {options} {url} .")).exits(0);
    clone
}

fn add_submodule(outer: &Workspace, inner: &Workspace, path: &str) {
    outer.git(&["init", "-q"]);
    let url = format!("file://{}", inner.root.display());
    outer.git(&["-c", "protocol.file.allow=always", "submodule", "add", &url, path]);
}

#[test]
fn a_tracked_file_is_read_in_any_folder_unless_it_is_excluded_or_deleted() {
    let app = web("//- .cfdb/config.toml\nexclude = ['left-out']\n//- cached/CACHEDIR.TAG\n");
    let tracked = [".next/b.ts", "build/b.ts", "cached/b.ts", "src/node_modules/b.ts"];
    let others = ["build/left-out/b.ts", "build/gone.ts", ".cfdb/rules/ban.examples/b.ts"];
    let installed = ["node_modules/dep/index.js", ".yarn/releases/yarn.cjs"];
    tracked.iter().chain(&others).chain(&installed).for_each(|path| app.write(path, CLOCK));
    app.write("node_modules/dep/package.json", r#"{"name": "dep"}"#);
    app.commit();
    app.write(".gitignore", "build\n");
    app.shell("rm build/gone.ts").exits(0);
    app.commit();
    let clean = extract(&app, &[]);
    assert!(!clean.contains("partial") && !clean.contains("dirty"), "{clean}");
    assert_eq!(app.cfdb(&["diff", "HEAD", "--format", "text"]).exits(0).stdout, "");

    ["build/new.ts", ".nuxt/new.ts", ".server/new.ts"].iter().for_each(|path| app.write(path, CLOCK));
    app.shell("rm cached/b.ts").exits(0);
    assert_eq!(
        files(&app),
        json!([".next/b.ts", ".server/new.ts", "build/b.ts", "src/a.ts", "src/node_modules/b.ts"])
    );
    check_gaps(&app, &[], &["generated_file .yarn javascript", "generated_file node_modules javascript"]);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_a_gap_with_its_names() {
    let app = web(&format!(
        "//- far/package.json\n{{\"name\": \"far\"}}\n//- far/b.js\n{CLOCK}//- far/notes.txt\n"
    ));
    app.commit();
    let whole = extract(&app, &[]);
    app.git(&["sparse-checkout", "set", "--sparse-index", "src", ".cfdb"]);
    check_gaps(
        &app,
        &[],
        &["skipped_file far/b.js javascript far Date", "skipped_file far/package.json typescript far"],
    );
    assert!(extract(&app, &[]).contains("_partial_"));
    assert_eq!(extract(&app, &["--rev", "HEAD"]), whole);

    app.write(".cfdb/config.toml", "exclude = ['far']\n");
    check_gaps(&app, &[], &[]);
    app.shell("rm .cfdb/config.toml && git sparse-checkout disable").exits(0);
    assert_eq!(extract(&app, &[]), whole);
}

#[test]
fn a_cargo_member_that_a_sparse_checkout_leaves_out_is_named_as_the_cause() {
    let shop = Workspace::shop("");
    shop.write("Cargo.toml", shop.read("Cargo.toml").replace("exclude", "members"));
    shop.commit();
    shop.git(&["sparse-checkout", "set", "src", ".cfdb"]);
    shop.cfdb(&["check"]).exits(2).says("git tracks chrono/Cargo.toml");
}

#[test]
fn a_partial_clone_is_fetched_from_only_for_a_revision_and_with_none_of_its_programs() {
    let origin = web(&format!("//- far/b.ts\n{CLOCK}//- far/photo.png\nlarge\n"));
    let commit = origin.commit();
    let app = clone(&origin, "--filter=blob:none --sparse");
    app.git(&["sparse-checkout", "set", "src", ".cfdb"]);
    app.git(&["config", "remote.origin.uploadpack", &marker(&app, "../upload-pack")]);
    let packs = app.shell("ls .git/objects/pack").stdout;

    let unknown = ["skipped_file far/b.ts typescript web blocking"];
    check_gaps(&app, &[], &unknown);
    let offline = extract(&app, &["--rev", "HEAD", "--offline"]);
    assert!(offline.contains("_partial_"));
    check_gaps(&app, &["--keyspace", &offline], &unknown);

    let fetched = app.shell("GIT_TRACE=$PWD/../trace $CFDB extract --rev HEAD").exits(0);
    fetched.says(&format!("cfdb_ws_{}", &commit[..12]));
    assert_eq!(app.read("../trace").matches("built-in: git fetch").count(), 1);
    assert_eq!((ran(&app), app.shell("ls .git/objects/pack").stdout), (String::new(), packs));

    app.shell("rm -r ../cache").exits(0);
    check_gaps(&app, &[], &unknown);
    app.shell("git config --unset remote.origin.uploadpack && git cat-file blob HEAD:far/b.ts").exits(0);
    check_gaps(&app, &[], &["skipped_file far/b.ts typescript web Date"]);
}

#[test]
fn a_clone_without_old_trees_still_gives_a_revision() {
    let origin = web(&format!("//- src/b.ts\n{CLOCK}"));
    origin.commit();
    origin.write("src/b.ts", format!("// moved\n{CLOCK}"));
    origin.commit();
    let app = clone(&origin, "--filter=tree:0");
    app.cfdb(&["check", "--since", "HEAD~1"]).exits(0).says("1 not new");
    app.cfdb(&["run", "affected-tests", "--since", "HEAD~1", "--offline"]).exits(0);
}

#[test]
fn a_fetch_sends_the_clones_http_header_and_says_so_if_it_fails() {
    let origin = web("//- far/b.ts\n1\n");
    origin.commit();
    let app = clone(&origin, "--filter=blob:none --sparse");
    let (url, requests) = refusing_server("403 Forbidden");
    app.git(&["config", "remote.origin.url", &url]);
    app.git(&["config", &format!("http.{url}.extraheader"), "X-Pass: sesame"]);
    app.cfdb(&["extract", "--rev", "HEAD"]).exits(2).says("partial clone").says("--offline");
    assert!(requests.try_iter().any(|line| line == "X-Pass: sesame"));
}

#[test]
fn a_repository_that_git_cannot_read_is_warned_of() {
    web("//- .git\ngitdir: nowhere\n").cfdb(&["check"]).says("tracked_files_unknown");
}

#[test]
fn an_absent_submodule_may_hold_anything_until_it_arrives() {
    let (inner, origin) = (Workspace::new(&format!("//- build/b.ts\n{CLOCK}")), web(""));
    inner.commit();
    inner.write(".gitignore", "build\n");
    inner.commit();
    add_submodule(&origin, &inner, "src/paid");
    origin.commit();
    let app = clone(&origin, "");
    for args in [&[][..], &["--rev", "HEAD"]] {
        let keyspace = extract(&app, args);
        assert!(keyspace.contains("_partial_"));
        check_gaps(&app, &["--keyspace", &keyspace], &["skipped_file src/paid web blocking"]);
    }
    app.write(".cfdb/config.toml", "exclude = ['src/paid/**']\n");
    app.cfdb(&["check"]).exits(0);

    app.shell("rm .cfdb/config.toml && git -c protocol.file.allow=always submodule update --init").exits(0);
    app.cfdb(&["check"]).exits(1).says("src/paid/build/b.ts");
    app.cfdb(&["check", "--since", "HEAD"]).exits(0).says("1 not new");
    assert_eq!(extract(&app, &[]), extract(&origin, &[]));
}

#[test]
fn a_data_file_that_changes_in_a_submodule_selects_its_tests() {
    let inner = Workspace::new("//- cases.txt\n1\n");
    let app = web("//- src/a.test.ts\nit('reads', () => { read('lib/cases.txt') })\n");
    inner.commit();
    add_submodule(&app, &inner, "lib");
    app.commit();
    app.git(&["config", "submodule.lib.ignore", "all"]);
    let selected = || app.cfdb(&["run", "affected-tests", "--since", "HEAD"]).exits(0).json()["total"].take();
    assert_eq!(selected(), 0);
    app.write("lib/cases.txt", "2\n");
    assert_eq!(selected(), 1);
}

#[test]
fn a_name_that_is_not_utf8_and_a_link_out_of_the_tree_are_gaps_that_follow_edits() {
    let app = web("//- ../shared/b.ts\n//- ../notes/b.txt\n");
    let odd = app.root.join(OsStr::from_bytes(b"src/caf\xe9.ts"));
    std::fs::write(&odd, "").unwrap();
    app.shell("ln -s ../../shared src/shared").exits(0);
    app.commit();
    check_gaps(
        &app,
        &[],
        &["skipped_file src/shared typescript web", r"unreadable_file src/caf\xe9.ts typescript web"],
    );

    std::fs::write(&odd, CLOCK).unwrap();
    app.write("../shared/b.ts", CLOCK);
    app.commit();
    for args in [&[][..], &["--rev", "HEAD"]] {
        let keyspace = extract(&app, args);
        assert!(keyspace.contains("_partial_"));
        let gaps = [
            "skipped_file src/shared typescript web Date",
            r"unreadable_file src/caf\xe9.ts typescript web Date",
        ];
        check_gaps(&app, &["--keyspace", &keyspace], &gaps);
    }

    app.shell("rm src/caf* src/shared && ln -s ../notes notes && ln -s src again").exits(0);
    app.commit();
    assert!(!extract(&app, &[]).contains("_partial_"));
    app.cfdb(&["check"]).exits(0);
}

#[test]
fn a_rust_file_that_is_in_no_workspace_that_is_read_is_a_gap() {
    let app = web("//- scripts/tool.rs\nfn main() { Date::new(); }\n");
    check_gaps(&app, &[], &["skipped_file scripts/tool.rs rust Date"]);
    for (folder, name) in [("one", "one"), ("two", "two"), ("one/fuzz", "fuzz")] {
        app.write(&format!("{folder}/Cargo.toml"), format!("[workspace]\n[package]\nname = '{name}'\n"));
        app.write(&format!("{folder}/src/lib.rs"), "pub struct Date;\n");
    }
    assert_eq!(files(&app), json!(["one/src/lib.rs", "src/a.ts", "two/src/lib.rs"]));
    check_gaps(
        &app,
        &[],
        &["skipped_file one/fuzz/src/lib.rs rust fuzz Date", "skipped_file scripts/tool.rs rust Date"],
    );
}

#[test]
fn a_revision_has_the_line_endings_that_git_gave_the_working_tree() {
    let origin = web("//- src/b.ts\nexport const text = () => `one\ntwo`\n");
    origin.commit();
    let converted = clone(&origin, "-c core.autocrlf=true");
    assert!(converted.read("src/b.ts").contains('\r'));
    origin.git(&["config", "core.autocrlf", "true"]);
    for app in [origin, converted] {
        assert_eq!(app.cfdb(&["diff", "HEAD", "--format", "text"]).exits(0).stdout, "");
    }
}

#[test]
fn a_revision_takes_vendored_packages_that_git_ignores_from_the_working_tree() {
    let shop = Workspace::shop("pub fn pay() { chrono::Utc::now(); }");
    shop.write(
        "Cargo.toml",
        "[package]\nname = 'domain-shop'\nedition = '2021'\n[dependencies]\nchrono = '0.4'\n",
    );
    shop.shell("mkdir vendor && mv chrono vendor && rm Cargo.lock").exits(0);
    shop.add(
        "//- .cargo/config.toml\nsource.crates-io.replace-with = 'here'\nsource.here.directory = 'vendor'\n\
         //- vendor/chrono/.cargo-checksum.json\n{\"files\": {}}\n//- .gitignore\nvendor/\n",
    );
    shop.commit();
    shop.shell("CARGO_HOME=$PWD/../home $CFDB check --offline --since HEAD").exits(0).says("1 not new");
}

#[test]
fn revisions_and_authors_are_named_as_git_names_them() {
    let app = web(&format!("//- src/b.ts\n{CLOCK}"));
    crate::history::commit(&app, "ann", 0);
    app.git(&["branch", "side"]);
    app.write("src/c.ts", "");
    let last = app.commit();
    for rev in [":/day 0", "side...", "main...side"] {
        assert_eq!(extract(&app, &["--rev", rev]), extract(&app, &["--rev", &format!("{last}~")]));
    }
    let author = || app.rows("MATCH (f:File {path: 'src/b.ts'}) RETURN f.git_last_author AS name");
    assert_eq!(author(), json!([{"name": "ann"}]));
    app.write(".mailmap", "Ann Lee <a@example.invalid>\n");
    assert_eq!(author(), json!([{"name": "Ann Lee"}]));
}
