//! What the packaged programs need of a system.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::files_below;
use crate::{install, shell};

const IS_MACOS: bool = cfg!(target_os = "macos");

/// The engine links these, and a manylinux system need not have them.
const OPENSSL: [&str; 2] = ["libssl.so.3", "libcrypto.so.3"];

/// Libraries that every manylinux system has, by how their names start.
const SYSTEM_LIBRARIES: [&str; 9] =
    ["ld-linux", "libc.", "libm.", "libdl.", "librt.", "libpthread.", "libgcc_s.", "libstdc++.", "libz."];

/// A family of symbols, and a version of it.
type Symbols = (&'static str, [u32; 3]);

/// From auditwheel's policies: a minor version of glibc, and the newest symbols of GCC's libraries that come with it.
const RUNTIMES: [(u32, [Symbols; 3]); 3] = [
    (34, [("GLIBCXX", [3, 4, 29]), ("CXXABI", [1, 3, 13]), ("GCC", [7, 0, 0])]),
    (35, [("GLIBCXX", [3, 4, 30]), ("CXXABI", [1, 3, 13]), ("GCC", [12, 0, 0])]),
    (39, [("GLIBCXX", [3, 4, 33]), ("CXXABI", [1, 3, 15]), ("GCC", [14, 0, 0])]),
];

pub fn require_tools() -> Result<()> {
    if IS_MACOS { Ok(()) } else { shell::require("patchelf") }
}

/// On Linux, adds OpenSSL, and makes the binary look for libraries in the package and no longer in the builder's cache.
pub fn make_portable(root: &Path) -> Result<()> {
    if IS_MACOS {
        return Ok(());
    }
    let binary = root.join("bin/cfdb");
    let loaded = shell::output(Command::new("ldd").arg(&binary))?;
    for (name, place) in loaded.lines().filter_map(|line| line.trim().split_once(" => ")) {
        if OPENSSL.contains(&name) {
            let path = place.rsplit_once(" (").with_context(|| format!("{name} is not installed"))?.0;
            install::place(Path::new(path), &root.join("lib/cfdb"))?;
        }
    }
    for library in files_below(&root.join("lib/cfdb")) {
        set_search_path(&library, "$ORIGIN")?;
    }
    // The second is where they lie in a wheel that is not installed, which is how auditwheel checks one.
    set_search_path(&binary, "$ORIGIN/../lib/cfdb:$ORIGIN/../data/lib/cfdb")
}

fn set_search_path(file: &Path, folders: &str) -> Result<()> {
    shell::run(Command::new("patchelf").args(["--set-rpath", folders]).arg(file))
}

/// The oldest system on which all the programs and libraries load, as a wheel names it.
pub fn wheel_tag(root: &Path) -> Result<String> {
    let files: Vec<PathBuf> = ["bin", "lib"].iter().flat_map(|name| files_below(&root.join(name))).collect();
    if IS_MACOS {
        let commands = shell::output(Command::new("otool").arg("-l").args(&files))?;
        let major = oldest_macos(&commands).context("otool gave no `minos`")?;
        return Ok(format!("macosx_{major}_0_{}", ARCH.replace("aarch64", "arm64")));
    }
    let headers = shell::output(Command::new("objdump").arg("-p").args(&files).env("LC_ALL", "C"))?;
    let bundled: Vec<&str> = files.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    Ok(match oldest_glibc(&headers, &bundled) {
        Some(minor) => format!("manylinux_2_{minor}_{ARCH}"),
        None => format!("linux_{ARCH}"),
    })
}

/// The minor version, from the output of `objdump -p`. None if no manylinux policy has all that is needed.
fn oldest_glibc(headers: &str, bundled: &[&str]) -> Option<u32> {
    let is_present = |library: &str| {
        bundled.contains(&library) || SYSTEM_LIBRARIES.iter().any(|it| library.starts_with(it))
    };
    let mut oldest = RUNTIMES[0].0;
    for line in headers.lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            ["NEEDED", library] if !is_present(library) => return None,
            [hash, _flags, _index, symbols] if hash.starts_with("0x") => {
                oldest = oldest.max(first_glibc_with(symbols)?);
            }
            _ => {}
        }
    }
    Some(oldest)
}

/// For a version of symbols such as `GLIBCXX_3.4.30`.
fn first_glibc_with(symbols: &str) -> Option<u32> {
    let (family, version) = symbols.split_once('_')?;
    let version: Vec<u32> = version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let has_them = |(name, newest): &Symbols| *name == family && version[..] <= newest[..];
    match family {
        "GLIBC" => version.get(1).copied(),
        "OPENSSL" => Some(0),
        _ => RUNTIMES.iter().find(|(_, runtime)| runtime.iter().any(has_them)).map(|(minor, _)| *minor),
    }
}

/// The major version, from the output of `otool -l`.
fn oldest_macos(commands: &str) -> Option<u32> {
    let versions = commands.lines().filter_map(|line| line.trim().strip_prefix("minos "));
    versions.filter_map(|version| version.split('.').next()?.parse().ok()).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tag_follows_from_the_newest_symbol_and_the_libraries() {
        for (library, symbols, expected) in [
            ("libc.so.6", "GLIBC_2.2.5", Some(34)),
            ("libc.so.6", "GLIBC_2.38", Some(38)),
            ("libc.so.6", "GLIBC_PRIVATE", None),
            ("libstdc++.so.6", "GLIBCXX_3.4.9", Some(34)),
            ("libstdc++.so.6", "GLIBCXX_3.4.30", Some(35)),
            ("libstdc++.so.6", "CXXABI_1.3.15", Some(39)),
            ("libstdc++.so.6", "GLIBCXX_3.4.34", None),
            ("libssl.so.3", "OPENSSL_3.0.0", Some(34)),
            ("libcrypto.so.3", "OPENSSL_3.0.0", None),
        ] {
            let headers = format!(
                "  NEEDED   {library}\nVersion References:\n  required from {library}:\n    0x0696 0x00 08 {symbols}\n"
            );
            assert_eq!(oldest_glibc(&headers, &["libssl.so.3"]), expected, "{library} {symbols}");
        }
        assert_eq!(oldest_macos(" platform 1\n    minos 11.0\n      sdk 27.1\n    minos 26.0\n"), Some(26));
    }
}
