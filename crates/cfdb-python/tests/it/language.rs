use cfdb_core::language::{Banned, Language, Naming, SelectedTest, Standard};
use cfdb_python::Python;

use crate::support::Workspace;

#[test]
fn standard_names_are_checked() {
    let missing = |nearest: &str| Standard::Missing { nearest: Some(nearest.to_owned()) };
    assert_eq!(Python.standard("datetime.datetime.now"), Standard::Defined);
    assert_eq!(Python.standard("datetime.datetime.nwo"), missing("datetime.datetime.now"));
    assert_eq!(Python.standard("datetime.now"), missing("datetime.datetime.now"));
    assert_eq!(Python.standard("requests.get"), Standard::Silent);
    for (written, canonical) in [
        ("posixpath.join", Some("os.path.join")),
        ("typing.Mapping", Some("collections.abc.Mapping")),
        ("pathlib.Path.with_name", Some("pathlib.PurePath.with_name")),
        ("os.environ.get", None),
        ("random.randint", None),
    ] {
        assert_eq!(Python.canonical(written).as_deref(), canonical, "{written}");
    }
    let qnames = Python.standard_qnames("os").unwrap();
    assert!(
        ["os.system", "os.path.join", "os.DirEntry.stat"].iter().all(|it| qnames.contains(&(*it).to_owned()))
    );
}

#[test]
fn pytest_is_given_node_ids() {
    let test = |qname, file, kind| SelectedTest { qname, file, kind, package: "", target: "", selector: "" };
    let tests = [
        test("tests.test_a.TestA.test_b", "api/tests/test_a.py", "test"),
        test("test_b.TestB", "test_b.py", "test"),
        test("test_b.TestB.test_c", "test_b.py", "test"),
        test("test_c.<top-level>", "test_c.py", "test"),
        test("test_d", "test_d.py", "unread"),
    ];
    let arguments = |tests| (Python.spec().runners[0].arguments)(tests).0;
    assert_eq!(
        arguments(&tests),
        ["api/tests/test_a.py::TestA::test_b", "test_b.py::TestB", "test_c.py", "test_d.py"]
    );
    assert_eq!(arguments(&[]), ["--version"]);
}

#[test]
fn the_bans_of_ruff_and_import_linter_are_read() {
    let text = "//- pyproject.toml
[tool.ruff.lint.flake8-tidy-imports.banned-api]
'datetime.datetime.now'.msg = 'Use the clock.'
cgi = { msg = '' }
[tool.ruff.lint.per-file-ignores]
'tests/*' = ['TID251']
//- .importlinter
[importlinter:contract:1]
name = The layers
type = layers
layers =
    shop.web
    shop.a | shop.b
[importlinter:contract:2]
name = Own
type = custom
";
    let workspace = Workspace::new(text);
    let bans = Python.bans(&[], &|path| workspace.sample.files.get(path).cloned());
    let describe = |ban: &cfdb_core::language::Ban| match &ban.target {
        Banned::Symbol(name) | Banned::Module(name) => {
            format!("{} {name} in {} but {}", ban.id, ban.files, ban.except)
        }
        other => format!("{other:?}"),
    };
    let mut found = Vec::from_iter(bans.found.iter().map(describe));
    found.sort();
    let layer = |to, from| {
        format!("import-linter-the-layers shop[.]{to}([.].*)? in (.*/)?shop/{from}([.]pyi?|/.*) but ")
    };
    let ruff = |name| format!("ruff-banned-api {name} in  but tests/.*");
    let expected = [
        layer("a", "b"),
        layer("b", "a"),
        layer("web", "a"),
        layer("web", "b"),
        ruff("cgi([.].*)?"),
        ruff("datetime.datetime.now"),
    ];
    assert_eq!((found, bans.skipped.len()), (expected.into(), 1));

    let allowances = Python.allowances("a.py", "a()  # type: ignore # noqa: TID251, E1\nb()  # noqa\nc()");
    assert_eq!(
        Vec::from_iter(allowances.iter().map(|it| (it.lints.join(" "), *it.lines.start()))),
        [("TID251 E1".into(), 1), (String::new(), 2)]
    );
}
