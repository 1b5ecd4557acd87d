//! The manual's examples work, its generated pages are current, and its pages keep their form.

use std::path::{Path, PathBuf};

use crate::support::{Workspace, files_below, repository};

/// In characters, without code and the targets of links.
const LONGEST_CELL: usize = 160;

#[test]
fn the_generated_pages_are_current() {
    let empty = Workspace::new("");
    let schema = empty.cfdb(&["schema", "--format", "markdown"]).exits(0).stdout;
    assert!(schema == read("docs/schema.md"), "run `cargo xtask docs`");
    for (topic, page) in
        [("catalog", "catalog.md"), ("ready-rules", "ready-rules.md"), ("languages", "languages/README.md")]
    {
        let generated = empty.cfdb(&["reference", topic]).exits(0).stdout;
        let is_current = read(format!("docs/{page}")).ends_with(&format!("-->\n\n{generated}"));
        assert!(is_current, "docs/{page}: run `cargo xtask docs`");
    }
}

#[test]
fn the_first_steps_work() {
    follow("docs/start.md");
}

#[test]
fn the_example_of_outside_facts_works() {
    follow("docs/facts.md");
}

#[test]
fn every_link_leads_somewhere_and_every_page_has_one() {
    let (mut broken, mut linked) = (Vec::new(), vec![repository().join("README.md")]);
    for page in pages() {
        for line in prose(&page) {
            let line = without_code(&line);
            let targets = line.split("](").skip(1).filter_map(|rest| rest.split(')').next());
            for target in targets.filter(|target| !target.contains("://")) {
                let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
                let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
                if !path.exists() || !anchor.is_empty() && !anchors(&path).iter().any(|it| it == anchor) {
                    broken.push(format!("{}: {target}", page.display()));
                }
                linked.extend(path.canonicalize().ok().filter(|_| !file.is_empty()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    let orphans = Vec::from_iter(pages().into_iter().filter(|page| !linked.contains(page)));
    assert!(orphans.is_empty(), "no link leads to {orphans:#?}");
}

#[test]
fn no_cell_of_a_written_table_holds_a_paragraph() {
    let mut long = Vec::new();
    for page in pages().into_iter().filter(|page| !read(page).contains("`cargo xtask docs` writes the rest"))
    {
        let rows = prose(&page).into_iter().filter(|line| line.starts_with('|'));
        for row in rows.filter(|_| !page.ends_with("schema.md")).map(|row| without_code(&row)) {
            let length = |cell: &str| {
                let mut parts = cell.split("](");
                let first = parts.next().into_iter();
                let rest = parts.filter_map(|part| Some(part.split_once(')')?.1));
                first.chain(rest).flat_map(str::chars).count()
            };
            if row.split('|').any(|cell| length(cell) > LONGEST_CELL) {
                long.push(format!("{}: {row}", page.display()));
            }
        }
    }
    assert!(long.is_empty(), "{long:#?}");
}

#[test]
fn each_languages_page_follows_the_outline() {
    let contributing = read("docs/contributing.md");
    let list = contributing.split("\n## ").find(|section| section.starts_with("The manual")).unwrap();
    let numbered = list.lines().filter_map(|line| line.split_once(". "));
    let outline = Vec::from_iter(numbered.filter(|(n, _)| n.parse::<u8>().is_ok()).map(|(_, title)| title));
    for language in cfdb::SupportedLanguage::all() {
        let page = read(format!("docs/languages/{}.md", language.spec.family()));
        let headings = Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("## ")));
        let expected = Vec::from_iter(outline.iter().copied().filter(|title| headings.contains(title)));
        assert_eq!(headings, expected, "{}", language.spec.family());
        assert!(headings.contains(&"Names") && headings.contains(&"Limits"), "{headings:?}");
    }
}

#[test]
fn the_lists_of_passes_and_of_types_of_parameters_are_whole() {
    let (schema, passes, rules) = (read("docs/schema.md"), read("docs/passes.md"), read("docs/rules.md"));
    for writer in schema.split("Written by: pass ").skip(1) {
        let pass = writer.split('.').next().unwrap();
        assert!(
            passes.contains(&format!("| [`{pass}`]")) || passes.contains(&format!("| `{pass}`")),
            "{pass}"
        );
    }
    let empty = Workspace::new("");
    let catalog = empty.cfdb(&["run", "--format", "json"]).exits(0).json();
    let queries = catalog["queries"].as_array().unwrap();
    let types = rules.split("\n##").find(|section| section.contains("Types of parameters")).unwrap();
    for parameter in queries.iter().flat_map(|query| query["params"].as_array().unwrap()) {
        assert!(types.contains(&format!("`{}`", parameter["type"].as_str().unwrap())), "{parameter}");
    }
}

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(repository().join(page)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let files = files_below(&repository().join("docs")).into_iter().chain([repository().join("README.md")]);
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// The lines outside blocks of code.
fn prose(page: &Path) -> Vec<String> {
    read(page).split("\n```").step_by(2).flat_map(str::lines).map(str::to_owned).collect()
}

fn without_code(line: &str) -> String {
    line.split('`').step_by(2).collect()
}

/// As GitHub makes them of headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: String| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    prose(page).into_iter().filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// Starts in an empty folder. A block with `title="PATH"` is written there; in a `console` block,
/// each `$` line is run and must print what follows it.
fn follow(page: &str) {
    let (text, folder) = (read(page), Workspace::new(""));
    let mut commands = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        if let Some((_, title)) = fence.split_once("title=") {
            folder.write(title.trim_matches('"'), format!("{body}\n"));
        } else if fence == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                let run = folder.shell(&format!("exec 2>&1; cfdb() {{ \"$CFDB\" \"$@\"; }}; {command}"));
                assert_eq!(run.stdout.trim_end(), expected.trim_end(), "{page}: {command}");
                commands += 1;
            }
        }
    }
    assert!(commands > 0, "{page} runs nothing");
}
