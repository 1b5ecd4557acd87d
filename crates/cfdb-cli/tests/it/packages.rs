//! Workspaces and their packages are those that cargo sees.

use serde_json::{Value, json};

use crate::support::{Run, Workspace, calls_where, column};

fn package(folder: &str, name: &str, rest: &str, source: &str) -> String {
    format!(
        "//- {folder}/Cargo.toml\n[package]\nname = '{name}'\nedition = '2021'\n{rest}\n//- {folder}/src/lib.rs\n{source}\n"
    )
}

/// Every call, as cfdb sees them from a folder.
fn calls(workspace: &Workspace, folder: &str) -> Value {
    let cypher =
        "MATCH (a:Item)-[:CALLS]->(b:Item) RETURN a.qname + ' ' + b.qname + ' ' + b.file AS x ORDER BY x";
    column(&workspace.cfdb(&["query", cypher, "--workspace", folder]).exits(0).json()["rows"], "x")
}

#[test]
fn a_member_beside_the_root_is_read_and_is_no_part_of_a_clean_commit_unless_it_is_committed() {
    let members = |root: &str| {
        format!("//- {root}/Cargo.toml\n[workspace]\nmembers = ['a', '../b']\n")
            + &package(&format!("{root}/a"), "a", "", "pub fn f() {}")
            + &package(
                &format!("{root}/../b"),
                "b",
                "workspace = '../ws'\n[dependencies]\na.path = '../ws/a'",
                "fn g() { a::f() }",
            )
    };
    let outside = Workspace::new(&members("."));
    outside.commit();
    for folder in [".", "../b"] {
        assert_eq!(calls(&outside, folder), json!(["b::g a::f a/src/lib.rs"]));
    }
    outside.cfdb(&["extract"]).exits(0).says("_partial_");

    let inside = Workspace::new(&members("ws"));
    inside.commit();
    inside.cfdb(&["extract", "--workspace", "ws"]).exits(0).omits("_partial_").omits("_dirty_");
    inside.write("b/src/lib.rs", "");
    inside.cfdb(&["extract", "--workspace", "ws"]).exits(0).says("_dirty_");
}

#[test]
fn a_listed_member_belongs_to_the_workspace_that_also_excludes_it() {
    let workspace = Workspace::new(
        &("//- Cargo.toml\n[workspace]\nmembers = ['crates/a', 'crates/b']\nexclude = ['crates']\n"
            .to_owned()
            + &package("crates/a", "a", "", "pub fn f() {}")
            + &package("crates/b", "b", "[dependencies]\na.path = '../a'", "fn g() { a::f() }")
            + &package("crates/c", "c", "", "fn h() { h() }")),
    );
    assert_eq!(calls(&workspace, "crates/a"), json!(["b::g a::f crates/a/src/lib.rs"]));
    assert_eq!(calls(&workspace, "crates/c"), json!(["c::h c::h src/lib.rs"]));
}

#[test]
fn packages_of_one_name_are_bound_apart() {
    let tagged = Workspace::new("");
    for (version, name) in [("3", "three"), ("4", "four")] {
        tagged.add(&package(
            ".",
            "proto",
            &format!("version = '{version}.0.0'"),
            &format!("pub fn {name}() {{}}"),
        ));
        tagged.commit();
        tagged.git(&["tag", name]);
    }
    let url = format!("file://{}", tagged.root.display());
    let dependencies = format!(
        "[workspace]\n[dependencies]\nproto.path = 'proto'\nold-one = {{ package = 'proto', path = '../old' }}\n\
         v3 = {{ package = 'proto', git = '{url}', tag = 'three' }}\nv4 = {{ package = 'proto', git = '{url}', tag = 'four' }}"
    );
    let app = Workspace::new(
        &(package(
            ".",
            "app",
            &dependencies,
            "fn f() { proto::own(); old_one::old(); v3::three(); v4::four(); }",
        ) + &package("proto", "proto", "version = '1.0.0'", "pub fn own() {}")
            + &package("../old", "proto", "version = '2.0.0'", "pub fn old() {}")),
    );
    let cypher = "MATCH (:Item)-[:CALLS]->(b:Item) RETURN b.qname AS name ORDER BY name";
    let reply = app.shell(&format!("CARGO_HOME=$PWD/../home $CFDB query '{cypher}'")).exits(0).json();
    assert_eq!(
        column(&reply["rows"], "name"),
        json!(["proto::four", "proto::old", "proto::own", "proto::three"])
    );
}

#[test]
fn a_nightly_manifest_is_read_and_a_newer_one_names_the_toolchain() {
    let app = Workspace::new(&package(".", "app", "", "fn f() { f() }"));
    let manifest = app.read("Cargo.toml");
    app.write("rust-toolchain.toml", "toolchain.channel = 'nightly-2099-01-01'\n");
    app.write(".cargo/config.toml", "build.rustflags = ['-Zshare-generics=y']\n");
    app.write("Cargo.toml", format!("cargo-features = ['codegen-backend']\n{manifest}"));
    assert_eq!(calls(&app, "."), json!(["app::f app::f src/lib.rs"]));
    app.write("Cargo.toml", format!("cargo-features = ['yet-to-come']\n{manifest}"));
    app.cfdb(&["dump"]).exits(2).says("rust-toolchain.toml").says("RUSTUP_TOOLCHAIN");
}

/// An application whose test calls `fork::f`, which calls `fork::Tool::run`, which aborts.
fn with_fork(manifest: &str) -> Workspace {
    let source = "mod inner { pub fn f() { Tool.run() }\npub struct Tool; impl Tool { pub fn run(&self) {\n\
        std::process::abort() } } }\npub use inner::{Tool, f};\n#[test] fn own() { Tool.run() }";
    let fork = package("fork", "fork", "version = '1.0.0'", source);
    Workspace::new(
        &(package(".", "app", manifest, "pub fn uses() { fork::f() }\n#[test] fn t() { uses() }") + &fork),
    )
}

const VENDORING: [&str; 2] = [
    "[workspace]\n[dependencies]\nfork = '1'\n[patch.crates-io]\nfork.path = 'fork'",
    "[dependencies]\nfork.path = 'fork'",
];

fn ban(app: &Workspace, condition: &str) -> Run {
    app.write("ban.cypher", calls_where(condition));
    app.cfdb(&["check", "ban.cypher"])
}

#[test]
fn a_vendored_package_is_read_and_stays_a_dependency_with_its_public_names() {
    for app in VENDORING.map(with_fork) {
        ban(&app, "b.qname = 'fork::f' AND b.is_extern").exits(1).says(" src/lib.rs:1");
        ban(&app, "b.qname = 'std::process::abort'").exits(1).says("fork/src/lib.rs:3");
        ban(&app, "b.qname = 'fork::Tool::run'").exits(1).says("fork/src/lib.rs:1");
        ban(&app, "b.qname = 'std::process::exit'").exits(0);
        app.cfdb(&["run", "dead-exports"]).exits(0).omits("fork::");
        let is_vendored = "MATCH (c:Crate) WHERE c.is_vendored RETURN c.name AS name";
        assert_eq!(column(&app.rows(is_vendored), "name"), json!(["fork"]));

        app.write(".cfdb/config.toml", "exclude = ['fork/']");
        assert_eq!(app.rows(is_vendored), json!([]));
        ban(&app, "b.qname = 'std::process::abort'").exits(0);
        ban(&app, "b.qname = 'fork::f' AND b.is_extern").exits(1);
    }
}

#[test]
fn an_edit_to_a_vendored_package_selects_the_tests_of_its_users_and_not_its_own() {
    let edits = [("fork/src/lib.rs", "abort()", "exit(1)"), ("fork/Cargo.toml", "2021", "2018")];
    for app in VENDORING.map(with_fork) {
        app.commit();
        for (file, old, new) in edits {
            let before = app.read(file);
            app.write(file, before.replace(old, new));
            let selection = app.cfdb(&["run", "affected-tests", "--since", "HEAD", "--format", "nextest"]);
            selection.exits(0).says("package(=app)").omits("package(=fork)");
            app.write(file, before);
        }
    }
}

#[test]
fn a_path_dependency_that_cargo_is_told_to_leave_out_is_a_gap() {
    let app = with_fork("[workspace]\nexclude = ['fork']\n[dependencies]\nfork.path = 'fork'");
    ban(&app, "b.qname = 'fork::f' AND b.is_extern").exits(1);
    ban(&app, "b.qname = 'std::process::abort'").exits(3).says("fork/src/lib.rs:3");
}
