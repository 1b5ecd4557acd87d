//! The .NET SDK that measures cfdb, and the index of its libraries.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{conda, shell};

pub const SDK: &str = "dotnet-sdk=10.0.401";

/// `dotnet`, which reports to nobody and keeps its files out of the user's home.
pub fn dotnet() -> Result<Command> {
    let mut dotnet = Command::new(root()?.join("dotnet"));
    let switches = [
        "DOTNET_CLI_TELEMETRY_OPTOUT",
        "DOTNET_NOLOGO",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE",
    ];
    dotnet.envs(switches.map(|name| (name, "true"))).env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    dotnet.env("DOTNET_ROOT", root()?).env("DOTNET_CLI_HOME", shell::cache()?.join("dotnet-home"));
    Ok(dotnet)
}

/// What one of the programs in `crates/xtask/csharp` prints. It is built against the SDK's own Roslyn, with no package.
pub fn run(program: &str, args: &[&Path]) -> Result<String> {
    let (built, roslyn) = (tempfile::tempdir()?, only_entry(&root()?.join("sdk"))?.join("Roslyn/bincore"));
    let (out, mut references) = (built.path().join("program.dll"), Vec::new());
    fs::copy(roslyn.join("csc.runtimeconfig.json"), out.with_extension("runtimeconfig.json"))?;
    for name in ["Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"] {
        fs::copy(roslyn.join(name), built.path().join(name))?;
        references.push(roslyn.join(name));
    }
    let library = only_entry(&only_entry(&root()?.join("packs/Microsoft.NETCore.App.Ref"))?.join("ref"))?;
    references.extend(
        library
            .read_dir()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|it| it.extension().is_some_and(|it| it == "dll")),
    );

    let mut compiler = dotnet()?;
    compiler
        .arg(roslyn.join("csc.dll"))
        .args(["-nologo", "-nullable", "-warnaserror"])
        .arg(format!("-out:{}", out.display()));
    compiler.args(references.iter().map(|path| format!("-r:{}", path.display())));
    shell::run(compiler.arg(shell::root().join(format!("crates/xtask/csharp/{program}.cs"))))?;
    shell::output(dotnet()?.arg(out).args(args))
}

pub fn write_index() -> Result<()> {
    let path = shell::root().join("crates/cfdb-csharp/src/library/index.deflate");
    let packed = miniz_oxide::deflate::compress_to_vec(run("Index", &[])?.as_bytes(), 9);
    fs::write(&path, packed).with_context(|| format!("cannot write {}", path.display()))
}

fn root() -> Result<PathBuf> {
    Ok(conda::ensure("dotnet", &[SDK])?.with_file_name("lib/dotnet"))
}

/// The one version that a folder holds.
fn only_entry(folder: &Path) -> Result<PathBuf> {
    let first = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?.next();
    Ok(first.with_context(|| format!("{} is empty", folder.display()))??.path())
}
