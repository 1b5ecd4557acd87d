//! The Node programs that measure cfdb on TypeScript and list standard names, installed outside the checkout.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell;

const MANIFEST: &str = include_str!("../node/package.json");
const SCRIPTS: [(&str, &str); 3] = [
    ("checker.js", include_str!("../node/checker.js")),
    ("references.js", include_str!("../node/references.js")),
    ("standard-names.js", include_str!("../node/standard-names.js")),
];

/// `node SCRIPT`, after installing what it needs.
pub fn command(script: &str) -> Result<Command> {
    let mut command = Command::new("node");
    command.arg(install()?.join(script));
    Ok(command)
}

/// Names all that the scripts' answers depend on.
pub fn version() -> String {
    [MANIFEST, SCRIPTS[0].1, SCRIPTS[1].1].concat()
}

fn install() -> Result<PathBuf> {
    let folder = shell::cache()?.join("node");
    fs::create_dir_all(&folder)?;
    let stamp = folder.join("installed");
    if fs::read_to_string(&stamp).ok().as_deref() != Some(MANIFEST) {
        shell::require("npm")?;
        fs::write(folder.join("package.json"), MANIFEST)?;
        let flags = ["install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"];
        shell::run(Command::new("npm").args(flags).current_dir(&folder))?;
        fs::write(stamp, MANIFEST)?;
    }
    for (name, text) in SCRIPTS {
        fs::write(folder.join(name), text)?;
    }
    Ok(folder)
}
