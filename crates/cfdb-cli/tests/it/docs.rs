//! The manual's examples work, and its generated page is current.

use crate::support::{Workspace, repository};

#[test]
fn the_schema_page_is_current() {
    let page = Workspace::new("").cfdb(&["schema", "--format", "markdown"]).exits(0).stdout;
    assert!(
        page == std::fs::read_to_string(repository().join("docs/schema.md")).unwrap(),
        "run `cargo xtask docs`"
    );
}

#[test]
fn the_tutorial_on_rules_works() {
    follow("docs/rules.md");
}

#[test]
fn the_example_of_outside_facts_works() {
    follow("docs/facts.md");
}

/// Starts in an empty folder. A block with `title="PATH"` is written there; in a `console` block,
/// each `$` line is run and must print what follows it.
fn follow(page: &str) {
    let (text, folder) = (std::fs::read_to_string(repository().join(page)).unwrap(), Workspace::new(""));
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
