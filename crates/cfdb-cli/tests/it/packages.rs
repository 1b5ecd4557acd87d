//! Workspaces and their packages are those that cargo sees.

use serde_json::{Value, json};

use crate::support::{Workspace, calls_where, column};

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

#[test]
fn a_package_that_cargo_does_not_list_is_a_dependency_and_keeps_its_public_names() {
    let source = "mod inner { pub fn f() {\nstd::process::abort() } }\npub use inner::f;";
    let fork = package("fork", "fork", "version = '1.0.0'", source);
    for manifest in [
        "[workspace]\n[dependencies]\nfork = '1'\n[patch.crates-io]\nfork.path = 'fork'",
        "[dependencies]\nfork.path = 'fork'",
    ] {
        let app = Workspace::new(&(package(".", "app", manifest, "pub fn uses() { fork::f() }") + &fork));
        app.write("public.cypher", calls_where("b.qname = 'fork::f' AND b.is_extern"));
        app.cfdb(&["check", "public.cypher"]).exits(1).says("src/lib.rs:1");
        app.write("inside.cypher", calls_where("b.qname = 'std::process::abort'"));
        app.cfdb(&["check", "inside.cypher"]).exits(3).says("fork/src/lib.rs:2");
    }
}
