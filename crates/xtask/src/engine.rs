//! Gets a ready-built LadybugDB and points the `lbug` crate at it.
//!
//! Left alone, `lbug` downloads the engine from GitHub, and failing that compiles it for about an
//! hour. This fetches the makers' shared library once per user instead: their npm package, whose Node
//! add-on exports the same C++ API and whose hash is pinned here. Their GitHub release is taken only if
//! that fails and the user gives its hash. It then writes `.cargo/engine.toml`, after which plain cargo commands work.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use crate::shell::{self, output, run};

/// From `.cargo/config.toml`. The library and the `lbug` crate must be of the same version.
const VERSION: &str = env!("LBUG_VERSION");

/// Rust's and npm's name for each platform, and the SHA-512 of that npm tarball.
const NPM_BUILDS: [(&str, &str, &str); 4] = [
    (
        "linux-x86_64",
        "linux-x64",
        "6546e43664538cc6f5e9704f2520a474d096e2ea77d231e90f39fd7e7eaa89f839d179e4510dde8dedb4d04cab7488ddfcb2d88bd77f546ef698c456efe7104c",
    ),
    (
        "linux-aarch64",
        "linux-arm64",
        "e782bebf15f1424a719d8eafea70533dd498e20f4e1282a35edd8fc7344b9e837267538c111c568b06852ebe2301ce471e0a40de31cb200be4698d914a70da58",
    ),
    (
        "macos-x86_64",
        "darwin-x64",
        "54ce328845533507a5e03cf970ef5199cfcd06205622c071c0c9c3dcc7d297d8191864a82d31daf490c3d51703268436b59bef5ed40c8f0e6ae84eed9d863203",
    ),
    (
        "macos-aarch64",
        "darwin-arm64",
        "504ed49ccfd2b5bff00f293fd4997a06064e97d2a6c81af61157e201278b99191ad3d44a95223ab79fdc56ee63eefd2a749cef8bf0ac83408ffa585634d32eae",
    ),
];

/// The add-on's file name is also its soname, so it must keep it.
const ADD_ON: &str = "lbugjs.node";

/// On macOS, the library that passes on the add-on's symbols.
const MACOS_STAND_IN: &str = "liblbug.dylib";

/// The variable that holds the SHA-512 of the GitHub release's archive.
const RELEASE_HASH: &str = "CFDB_ENGINE_SHA512";

pub struct Engine {
    /// Holds the library and its headers.
    folder: PathBuf,
}

impl Engine {
    pub fn ensure() -> Result<Self> {
        shell::require("c++")?;
        let cache = shell::cache()?;
        let folder = cache.join(format!("engine-{VERSION}-{OS}-{ARCH}"));
        if !folder.join("lbug.hpp").exists() {
            fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
            // Built aside and renamed, so that an interrupted run leaves no half engine.
            let mut staging = tempfile::tempdir_in(&cache)?;
            eprintln!("Fetching LadybugDB {VERSION} into {}", folder.display());
            if let Err(npm) = from_npm(staging.path()) {
                let Ok(pinned) = std::env::var(RELEASE_HASH) else {
                    let advice =
                        format!("set {RELEASE_HASH} to the SHA-512 of {} to use that", release_url());
                    return Err(npm.context(format!("no engine from npm; {advice}")));
                };
                staging = tempfile::tempdir_in(&cache)?;
                from_github(staging.path(), &pinned)
                    .with_context(|| format!("no engine from npm ({npm}) or GitHub"))?;
            }
            fs::write(staging.path().join("format"), include_str!("format.h"))?;
            if fs::rename(staging.path(), &folder).is_err() {
                ensure!(folder.join("lbug.hpp").exists(), "cannot replace {}; delete it", folder.display());
            }
        }
        let engine = Self { folder };
        engine.configure_cargo()?;
        Ok(engine)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What `lbug`'s build script reads.
    pub fn variables(&self) -> [(&'static str, String); 3] {
        let folder = self.folder.display().to_string();
        [("LBUG_SHARED", "1".to_owned()), ("LBUG_LIBRARY_DIR", folder.clone()), ("LBUG_INCLUDE_DIR", folder)]
    }

    /// The files that a built `cfdb` loads when it starts.
    pub fn libraries(&self) -> Result<Vec<PathBuf>> {
        if self.folder.join(ADD_ON).exists() {
            let files = [ADD_ON, MACOS_STAND_IN].map(|name| self.folder.join(name));
            return Ok(files.into_iter().filter(|path| path.exists()).collect());
        }
        let paths = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        let is_library =
            |path: &PathBuf| path.file_name().is_some_and(|n| n.to_string_lossy().starts_with("liblbug."));
        Ok(paths.into_iter().filter(is_library).collect())
    }

    fn configure_cargo(&self) -> Result<()> {
        let mut text = "# Written by `cargo xtask`.\n[env]\n".to_owned();
        for (name, value) in self.variables() {
            // A JSON string is also a TOML string.
            text += &format!("{name} = {{ value = {}, force = true }}\n", serde_json::Value::from(value));
        }
        let path = shell::root().join(".cargo/engine.toml");
        if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn release_url() -> String {
    let platform = match (OS, ARCH) {
        ("macos", "aarch64") => "osx-arm64".to_owned(),
        ("macos", _) => format!("osx-{ARCH}"),
        _ => format!("{OS}-{ARCH}"),
    };
    format!("https://github.com/LadybugDB/ladybug/releases/download/v{VERSION}/liblbug-{platform}.tar.gz")
}

fn from_github(folder: &Path, pinned: &str) -> Result<()> {
    let url = release_url();
    let download = tempfile::tempdir()?;
    let archive = download.path().join("engine.tar.gz");
    let mut curl = Command::new("curl");
    run(curl.args(["-fsL", "--connect-timeout", "5", &url, "-o"]).arg(&archive).stderr(Stdio::null()))?;
    verify(&archive, &url, pinned)?;
    run(Command::new("tar").arg("-xzf").arg(&archive).arg("-C").arg(folder))?;
    ensure!(folder.join("lbug.hpp").exists(), "the archive has no lbug.hpp");
    Ok(())
}

fn verify(archive: &Path, name: &str, pinned: &str) -> Result<()> {
    let hash: String = Sha512::digest(fs::read(archive)?).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(
        hash.eq_ignore_ascii_case(pinned.trim()),
        "{name} has the SHA-512 {hash}, not the pinned {pinned}"
    );
    Ok(())
}

fn from_npm(folder: &Path) -> Result<()> {
    let Some((_, platform, pinned)) = NPM_BUILDS.iter().find(|build| build.0 == format!("{OS}-{ARCH}"))
    else {
        bail!("the npm package can be linked only on Linux and macOS (x86_64, aarch64)");
    };
    let download = tempfile::tempdir()?;
    let package = format!("@ladybugdb/core-{platform}@{VERSION}");
    let name =
        output(Command::new("npm").args(["pack", "--loglevel=error", &package]).current_dir(&download))?;
    let tarball = download.path().join(name.trim());
    verify(&tarball, &package, pinned)?;
    let mut tar = Command::new("tar");
    run(tar.arg("-xzf").arg(&tarball).arg("-C").arg(folder).args([
        "--strip-components=1",
        &format!("package/{ADD_ON}"),
        "package/LICENSE",
    ]))?;
    stand_in_for_node(folder)?;
    write_headers(folder)
}

/// The add-on imports `napi_*` functions that only Node would make it call. Each is defined as a trap.
fn stand_in_for_node(folder: &Path) -> Result<()> {
    let flags = if OS == "macos" { "-u" } else { "-Du" };
    let imports = output(Command::new("nm").args([flags, ADD_ON]).current_dir(folder))?;
    // On macOS, a C function's symbol starts with `_`.
    let names = imports.split_whitespace().map(|word| word.trim_start_matches('_'));
    let names = names.filter(|word| word.starts_with("napi_"));
    let traps: String = names.map(|name| format!("void {name}(void) {{ __builtin_trap(); }}\n")).collect();
    fs::write(folder.join("napi_absent.c"), traps)?;
    let mut cc = Command::new("cc");
    cc.arg("napi_absent.c").current_dir(folder);
    if OS == "macos" {
        let link = format!("-Wl,-install_name,@rpath/{MACOS_STAND_IN},-reexport_library,{ADD_ON}");
        return run(cc.args(["-dynamiclib", &link, "-Wl,-rpath,@loader_path", "-o", MACOS_STAND_IN]));
    }
    // An object file, since the linker would drop a shared library that nothing else needs.
    run(cc.args(["-c", "-fPIC"]))?;
    Ok(fs::write(folder.join("liblbug.so"), format!("INPUT({ADD_ON} napi_absent.o)\n"))?)
}

/// The npm package has no headers, but the `lbug` crate carries the engine's source.
fn write_headers(folder: &Path) -> Result<()> {
    let metadata = output(&mut shell::cargo(&["metadata", "--locked", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let lbug =
        metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == "lbug");
    let lbug = lbug.context("the workspace does not depend on lbug")?;
    ensure!(lbug["version"] == VERSION, "lbug is {}, but LBUG_VERSION is {VERSION}", lbug["version"]);
    let source = Path::new(lbug["manifest_path"].as_str().unwrap_or_default()).with_file_name("lbug-src");
    for headers in ["src/include", "third_party/alp/include"] {
        run(Command::new("cp").arg("-R").arg(source.join(headers).join(".")).arg(folder))?;
    }
    let mut config = fs::read_to_string(source.join("cmake/templates/system_config.h.in"))?;
    // The defaults, which the makers' builds use.
    for (setting, value) in [
        ("VECTOR_CAPACITY_LOG2", "11"),
        ("PAGE_SIZE_LOG2", "12"),
        ("NODE_GROUP_SIZE_LOG2", "17"),
        ("MAX_SEGMENT_SIZE_LOG2", "18"),
        ("DEFAULT_REL_STORAGE_DIRECTION", "BOTH_REL_STORAGE"),
    ] {
        config = config.replace(&format!("@LBUG_{setting}@"), value);
    }
    fs::write(folder.join("common/system_config.h"), config)?;
    fs::write(folder.join("lbug.h"), "#include \"c_api/lbug.h\"\n")?;
    Ok(fs::write(folder.join("lbug.hpp"), "#include \"main/lbug.h\"\n")?)
}
