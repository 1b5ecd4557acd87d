//! Writes the generated pages. A test fails when they are out of date.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::engine::Engine;
use crate::shell;

/// In a page that starts with an introduction, the line after which all is generated.
const MARK: &str = "<!-- `cargo xtask docs` writes the rest of this page. -->\n\n";

/// The argument of `cfdb reference` for each such page.
const PAGES: [(&str, &str); 3] =
    [("catalog", "catalog.md"), ("ready-rules", "ready-rules.md"), ("languages", "languages/README.md")];

pub fn run(binary: Option<PathBuf>) -> Result<()> {
    let binary = match binary {
        Some(path) => std::path::absolute(path)?,
        None => Engine::ensure().and_then(|_| shell::build("cfdb-cli", "dev"))?,
    };
    let (docs, empty) = (shell::root().join("docs"), tempfile::tempdir()?);
    let cfdb = |args: &[&str]| shell::output(Command::new(&binary).args(args).current_dir(&empty));
    fs::write(docs.join("schema.md"), cfdb(&["schema", "--format", "markdown"])?)?;
    for (topic, page) in PAGES {
        let text = fs::read_to_string(docs.join(page)).with_context(|| format!("cannot read docs/{page}"))?;
        let (introduction, _) =
            text.split_once(MARK).with_context(|| format!("docs/{page} lacks the line {}", MARK.trim()))?;
        fs::write(docs.join(page), format!("{introduction}{MARK}{}", cfdb(&["reference", topic])?))?;
    }
    Ok(())
}
