//! Programs from conda-forge, installed outside the checkout.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell;

/// The `bin` folder of an environment with these packages, such as `python=3.14`.
pub fn ensure(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = shell::cache()?.join("conda").join(name);
    let (stamp, wanted) = (folder.join("installed"), packages.join("\n"));
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--channel=conda-forge", "--prefix"]).arg(&folder);
        shell::output(create.args(packages))?;
        fs::write(stamp, wanted)?;
    }
    Ok(folder.join("bin"))
}
