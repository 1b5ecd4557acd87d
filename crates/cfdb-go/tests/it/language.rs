//! What the rest of cfdb asks of the language.

use std::collections::BTreeSet;

use cfdb_core::language::{Banned, Language, Naming, SelectedTest, Standard};
use cfdb_go::Go;

#[test]
fn the_standard_librarys_names_are_known() {
    for qname in [
        "time.Now",
        "net/http.Request.URL",
        "testing.T.Log",
        "io.ReadCloser.Close",
        "builtin.panic",
        "unsafe.Pointer",
        "math/rand/v2.N",
    ] {
        assert_eq!(Go.standard(qname), Standard::Defined, "{qname}");
    }
    assert_eq!(Go.standard("time.Snice"), Standard::Missing { nearest: Some("time.Since".to_owned()) });
    assert_eq!(
        [Go.standard("time.sleep"), Go.standard("example.com/a.B")],
        [Standard::Silent, Standard::Silent]
    );
    assert_eq!(Go.canonical("os.FileInfo.Name").unwrap(), "io/fs.FileInfo.Name");
    for written in ["(*net/http.Client).Do", "net/http.(*Client).Do", "http.Client.Do"] {
        assert_eq!(Go.respelled(written, &BTreeSet::new()).unwrap(), "net/http.Client.Do");
    }
    let roots = [
        "gopkg.in/yaml.v3.Node.Decode",
        "github.com/nats-io/nats.go.Connect",
        "os/exec.",
        "shop.core.now",
        "fs/promises:open",
    ];
    assert_eq!(
        roots.map(|qname| Go.root_of(qname)),
        [Some("gopkg.in/yaml.v3"), Some("github.com/nats-io/nats.go"), Some("os/exec"), None, None]
    );
}

#[test]
fn go_test_gets_a_filter_and_packages() {
    let test = |qname, target, selector| SelectedTest {
        qname,
        file: "a_test.go",
        kind: "test",
        package: "m",
        target,
        selector,
    };
    let arguments = |tests: &[SelectedTest<'_>]| (Go.spec().runners[0].arguments)(tests).0.join(" ");
    assert_eq!(arguments(&[]), "-run=^$ ./...");
    assert_eq!(arguments(&[test("m/a.TestA", "m/a", "")]), "m/a");
    assert_eq!(
        arguments(&[test("m/a.TestA", "m/a", ""), test("m/b_test.TestB", "m/b", "TestB")]),
        "-run=^(TestA|TestB)$ m/a m/b"
    );
}

#[test]
fn depguards_lists_become_bans() {
    let settings = r#"
linters:
  enable: [depguard]
  settings:
    depguard:
      rules:
        Main:
          list-mode: lax
          files: ["$all", "!$test"]
          allow: [math/rand/v2]
          deny:
            - { pkg: math/rand, desc: use v2 }
            - pkg: log$
        core:
          files: ["**/core/*.go"]
          allow: [$gostd]
"#;
    let bans = Go.bans(&[], &|path| (path == ".golangci.yml").then(|| settings.to_owned()));
    let mut found = Vec::from_iter(bans.found.iter().map(|ban| {
        let paths = match &ban.target {
            Banned::Import { path, .. } => path.clone(),
            Banned::SomeImports { path, except, .. } => format!("{path} but {except}"),
            other => panic!("{other:?}"),
        };
        format!("{}: {paths} in {} but {}", ban.id, ban.files, ban.except)
    }));
    found.sort();
    assert_eq!(
        found,
        [
            r"depguard-core: .* but [^./]+(/.*)? in (.*/)?core/[^/]*\.go but ",
            r"depguard-main: log in (.*/)?[^/]*\.go but (.*/)?[^/]*_test\.go",
            r"depguard-main: math/rand.* but math/rand/v2.* in (.*/)?[^/]*\.go but (.*/)?[^/]*_test\.go",
        ]
    );
    assert_eq!(Go.bans(&[], &|path| (path == ".golangci.yml").then(|| "a: [".to_owned())).skipped.len(), 1);
    let allowances = Go.allowances(
        "a.go",
        "package a\n\nimport \"log\" //nolint:depguard,lll // Why.\n//nolint\nimport (\n\t\"os\"\n)\n",
    );
    assert_eq!(
        Vec::from_iter(allowances.iter().map(|it| (it.lints.join(" "), it.lines.clone()))),
        [("depguard lll".to_owned(), 3..=3), (String::new(), 4..=6)]
    );
}
