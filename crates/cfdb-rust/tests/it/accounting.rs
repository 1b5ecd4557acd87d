use camino::Utf8Path;
use cfdb_core::{Facts, Label, Layer};
use cfdb_extract::accounting::leftovers;

use crate::support::{Workspace, extract, source_files};

fn left_over(root: &Utf8Path, facts: &Facts) -> Vec<String> {
    let read = |path: String| (std::fs::read_to_string(root.join(&path)).unwrap(), path);
    let files = Vec::from_iter(source_files(root).into_iter().map(read));
    let found = leftovers(facts, files.iter().map(|(text, path)| (&**path, &**text)));
    found.iter().map(|it| format!("{}:{} {}", it.place.file, it.place.line, it.name)).collect()
}

#[test]
fn the_fixtures_leave_no_name_over() {
    let fixtures =
        Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").canonicalize_utf8().unwrap();
    let manifests = source_files(&fixtures).into_iter().filter(|path| path.ends_with("Cargo.toml"));
    let mut roots = Vec::from_iter(manifests.map(|path| fixtures.join(path).parent().unwrap().to_owned()));
    roots.sort();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));
    assert!(roots.len() >= 4, "{roots:?}");
    for root in roots {
        let facts = extract(&root, &[Layer::References, Layer::Literals], &[], None).unwrap().facts;
        assert_eq!(left_over(&root, &facts), Vec::<String>::new(), "{root}");
    }
}

#[test]
fn a_fact_that_is_missing_leaves_its_name_over() {
    let workspace = Workspace::new(
        r#"macro_rules! make { ($name:ident) => { fn $name() { let own = inside(); } } }
make!(made);
#[trace(level = 1, fields(at = clock::now()))] #[error("{}", shown(.0))]
fn f(x: gone::X) { gone::view! { <p {x.field} /> } }"#,
    );
    let mut facts = workspace.facts();
    assert_eq!(left_over(&workspace.root, &facts), Vec::<String>::new());
    facts.nodes.retain(|node| ![Label::GAP, Label::REFERENCE].contains(&node.label));
    facts.nodes.retain(|node| node.label != Label::CALL_SITE || node.str("kind") == "macro");
    let expected = ["1 inside", "3 clock", "3 now", "3 shown", "4 gone", "4 X", "4 p", "4 field"];
    assert_eq!(left_over(&workspace.root, &facts), expected.map(|name| format!("src/lib.rs:{name}")));
}
