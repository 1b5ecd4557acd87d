//! `--patch`: answers as if a diff were applied.

use serde_json::json;

use crate::support::{Workspace, column};

const SOURCE: &str =
    "pub fn pay() {}\npub fn buy() { pay(); }\n#[test]\nfn buys() { buy(); }\n#[test]\nfn idles() {}\n";

/// Leaves in `../change.diff` what git says of the edits, and takes them back.
fn draft(workspace: &Workspace, edits: &str) {
    let git = "git add -A . && git diff --cached > ../change.diff && git reset -q --hard";
    workspace.shell(&format!("{edits} && {git}")).exits(0);
}

#[test]
fn an_edit_is_judged_and_followed_to_its_tests_without_being_made() {
    let shop = Workspace::shop(SOURCE);
    shop.commit();
    draft(&shop, "sed -i 's/pay() {}/pay() { chrono::Utc::now(); }/' src/lib.rs");
    shop.cfdb(&["check", "--patch=../change.diff", "--since=HEAD"]).exits(1).says("pub fn pay() { chrono");
    let tests =
        shop.shell("$CFDB run affected-tests --since HEAD --patch - < ../change.diff").exits(0).json();
    assert_eq!(
        (column(&tests["rows"], "test"), &tests["snapshot"]["dirty"]),
        (json!(["domain_shop::buys"]), &json!(true))
    );
    shop.cfdb(&["check"]).exits(0);

    draft(&shop, "echo 'fn broken( { chrono::Utc::now() }' >> src/lib.rs");
    shop.cfdb(&["check", "--patch=../change.diff", "--format=compact"]).exits(3).says("parse_error");
    assert_eq!(
        (shop.git(&["status", "--porcelain"]).as_str(), shop.read("src/lib.rs").as_str()),
        ("", SOURCE)
    );
}

#[test]
fn new_moved_and_deleted_files_and_manifests_count() {
    let shop = Workspace::shop("mod old;\nmod gone;\n");
    shop.add("//- src/old.rs\npub fn stays() {}\n//- src/gone.rs\npub fn goes() {}\n");
    shop.commit();
    let edits = "git mv src/old.rs src/new.rs && rm src/gone.rs && echo 'mod new;' > src/lib.rs && mkdir tests \
        && echo 'fn added() {}' > tests/t.rs && sed -i 's/domain-shop/shop/' Cargo.toml Cargo.lock";
    draft(&shop, edits);
    let query = "MATCH (f:Item {kind: 'Fn', is_extern: false}) RETURN f.qname AS name ORDER BY name";
    let reply = shop.cfdb(&["query", query, "--patch=../change.diff"]).exits(0).json();
    assert_eq!(
        (column(&reply["rows"], "name"), &reply["warnings"]),
        (json!(["shop::new::stays", "t::added"]), &json!([]))
    );
    assert_eq!(
        column(&shop.rows(query), "name"),
        json!(["domain_shop::gone::goes", "domain_shop::old::stays"])
    );
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn paths_start_at_the_repository_or_the_workspace_and_stay_inside() {
    let repository = Workspace::new(
        "//- web/package.json\n{}\n//- web/a.ts\nexport const a = 1;\r\n//- other/b.ts\nlet b;\n",
    );
    repository.commit();
    repository.shell("ln -s ../other web/link").exits(0);
    let ask = |diff: String| {
        repository.write("../change.diff", diff);
        let query = "MATCH (i:Item {kind: 'Const'}) RETURN i.name";
        repository.cfdb(&["query", query, "--workspace=web", "--patch=../change.diff", "--format=csv"])
    };
    let edit = |path: &str| {
        format!("--- {path}\n+++ {path}\n@@ -1 +1 @@\n-export const a = 1;\n+export const patched = 1;")
    };
    for path in ["a/web/a.ts", "a/a.ts", "a.ts"] {
        ask(edit(path)).exits(0).says("patched");
    }
    let renamed = [
        "run",
        "rename-sites",
        "--workspace=web",
        "--param=symbol=a.ts:a",
        "--param=new_name=c",
        "--format=patch",
    ];
    ask(repository.cfdb(&renamed).exits(0).says("--- a/web/a.ts").stdout).exits(0).says("\nc\n");
    ask(String::new()).exits(0).says("\na\n");
    for path in ["a/../other/b.ts", "a/link/b.ts"] {
        ask(edit(path)).exits(2).says("leaves the workspace");
    }
    ask(format!("diff --git a/other/b.ts b/other/b.ts\n{}", edit("a/other/b.ts")))
        .exits(2)
        .says("leaves the workspace");
    ask(edit("a/a.ts").replace("a = 1", "a = 2")).exits(2).says("does not apply").says("a.ts:1");
    ask(edit("a/.cfdb/config.toml")).exits(2).says("only as it is saved");
    ask("hello".to_owned()).exits(2).says("no unified diff");
    repository.cfdb(&["dump", "--patch=../change.diff"]).exits(2).says("`check`, `query` and `run`");
}
