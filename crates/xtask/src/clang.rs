//! The clang that measures cfdb, how it compiles each corpus, and the index of the standard names of C and C++.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::accuracy::sources;
use crate::shell;

pub const TIDY: &str = "clang-tidy-19";
const INDEX: &str = "crates/cfdb-c/src/standard/index.txt";

/// Runs a script with libclang's bindings, which only Debian's own Python sees.
pub fn python(script: &str, args: &[&Path]) -> Result<String> {
    ensure!(
        Path::new("/usr/lib/python3/dist-packages/clang").is_dir(),
        "libclang's bindings are not installed. On Debian 12: sudo apt-get install python3-clang-19 libclang-common-19-dev"
    );
    shell::output(Command::new("/usr/bin/python3").args(["-I", "-c", script]).args(args))
}

pub fn write_index() -> Result<()> {
    let (path, index) = (shell::root().join(INDEX), python(include_str!("../python/c_index.py"), &[])?);
    fs::write(&path, index).with_context(|| format!("cannot write {}", path.display()))
}

/// The flags that a corpus's own build gives on Linux, and its source files but for those that need more.
pub fn build_of(corpus: &str, root: &Path) -> Result<(Vec<&'static str>, Vec<String>)> {
    let (flags, unbuilt): (_, &[&str]) = match corpus {
        "lua" => ("-DLUA_USE_LINUX", &[]),
        "zstd" => ("-Ilib -Ilib/common -DZSTD_MULTITHREAD -DZSTD_LEGACY_SUPPORT=1", &[]),
        "leveldb" => {
            ("-I. -Iinclude -DLEVELDB_PLATFORM_POSIX -DLEVELDB_IS_BIG_ENDIAN=0", &["windows", "doc/"])
        }
        "yaml-cpp" => ("-Iinclude -Isrc", &[]),
        _ => bail!("no build of {corpus} is known"),
    };
    let mut units = sources::files(root)?;
    units.retain(|path| [".c", ".cc", ".cpp"].iter().any(|extension| path.ends_with(extension)));
    units.retain(|path| !unbuilt.iter().any(|part| path.contains(part)));
    Ok((flags.split(' ').collect(), units))
}

/// The text of a `compile_commands.json`.
pub fn commands(corpus: &str, root: &Path) -> Result<String> {
    let (flags, units) = build_of(corpus, root)?;
    let command = |unit: &String| {
        let arguments =
            Vec::from_iter(["clang"].into_iter().chain(flags.iter().copied()).chain([unit.as_str()]));
        json!({ "directory": root, "file": unit, "arguments": arguments })
    };
    Ok(serde_json::to_string(&Vec::from_iter(units.iter().map(command)))?)
}
