//! Loads a workspace into rust-analyzer's database.
//!
//! rust-analyzer carries on without the standard library, dependencies or proc macros, and then
//! resolves half as much. Here each of those is an error.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use cfdb_core::{Error, ErrorKind, Result, Warning};
use ra_ap_cfg::{CfgAtom, CfgDiff};
use ra_ap_hir::{Crate, sym};
use ra_ap_ide_db::RootDatabase;
use ra_ap_ide_db::base_db::all_crates;
use ra_ap_ide_db::prime_caches::parallel_prime_caches;
use ra_ap_load_cargo::{LoadCargoConfig, ProcMacroServerChoice, load_workspace};
use ra_ap_paths::AbsPathBuf;
use ra_ap_project_model::{
    CargoConfig, CargoFeatures, CargoWorkspace, ProjectManifest, ProjectWorkspace, ProjectWorkspaceKind,
    RustLibSource, TargetDirectoryConfig, TargetKind,
};
use ra_ap_vfs::Vfs;

use crate::source::Files;
use crate::{Options, progress, watchdog};

pub struct Workspace {
    pub db: RootDatabase,
    pub files: Files,
    /// The members' targets, sorted by package, kind and name.
    pub targets: Vec<Target>,
    pub warnings: Vec<Warning>,
    /// Proc macros expand only while this is alive.
    proc_macro_server: Box<dyn Any>,
}

pub struct Target {
    pub krate: Crate,
    pub package: String,
    /// The package's folder.
    pub folder: PathBuf,
    /// A `Module.target_kind`.
    pub kind: &'static str,
}

impl Workspace {
    pub fn leak(self) {
        drop(self.proc_macro_server);
        std::mem::forget(self.db);
    }
}

pub fn load(options: &Options) -> Result<Workspace> {
    let mut config = cargo_config(options)?;
    let mut warnings = Vec::new();
    let project = match build(options, &config) {
        // Some features exclude each other, or need a system library that is not installed.
        Err(all) if options.features.is_none() => {
            config.features = CargoFeatures::default();
            let project = build(options, &config)?;
            let cause = all.message.lines().find(|line| line.contains("error")).unwrap_or_default();
            let message = format!(
                "not all features build, so code outside the default ones keeps the default extractor's facts ({})",
                cause.trim()
            );
            warnings.push(Warning::new("hir_default_features", message));
            project
        }
        project => project?,
    };
    let ProjectWorkspaceKind::Cargo { cargo, .. } = project.kind.clone() else {
        return Err(Error::new(ErrorKind::Workspace, "not a Cargo workspace"));
    };

    progress("Loading the workspace into rust-analyzer");
    let load_config = LoadCargoConfig {
        load_out_dirs_from_check: true,
        with_proc_macro_server: ProcMacroServerChoice::Sysroot,
        prefill_caches: false,
        num_worker_threads: crate::walk::threads(),
        proc_macro_processes: 1,
    };
    let (db, vfs, server) = load_workspace(project, &config.extra_env, &load_config)
        .map_err(|error| Error::new(ErrorKind::Tool, format!("rust-analyzer failed to load: {error:#}")))?;
    let server = server.ok_or_else(|| {
        Error::new(ErrorKind::Tool, "the toolchain's `rust-analyzer-proc-macro-srv` does not start")
            .with_hint("use a toolchain from rustup, which has it in `libexec`")
    })?;
    parallel_prime_caches(&db, &all_crates(&db), crate::walk::threads(), &|progress| {
        let crates: Vec<&str> = progress.crates_currently_indexing.iter().map(|name| name.as_str()).collect();
        let subject = if crates.is_empty() { "the workspace".to_owned() } else { crates.join(" and ") };
        watchdog::begin(format!("indexing {subject}"));
    });
    Ok(Workspace {
        targets: targets(&db, &vfs, &cargo),
        files: Files::new(options, &vfs, &cargo),
        db,
        warnings,
        proc_macro_server: Box::new(server),
    })
}

fn cargo_config(options: &Options) -> Result<CargoConfig> {
    let sysroot = PathBuf::from(rustc(&options.workspace, "--print=sysroot")?);
    let version = rustc(&options.workspace, "--version")?;
    let library = std_source(&sysroot, version.split(' ').nth(1).unwrap_or_default())?;
    let builds = absolute(&options.build_dir.join("target"))?;
    let mut config = CargoConfig {
        all_targets: true,
        set_test: true,
        features: match options.features.as_deref() {
            None | Some("all") => CargoFeatures::All,
            Some("default") => CargoFeatures::default(),
            Some(list) => CargoFeatures::Selected {
                features: list.split(',').map(|name| name.trim().to_owned()).collect(),
                no_default_features: false,
            },
        },
        // `Discover` would run `rustup component add` unasked.
        sysroot: Some(RustLibSource::Path(absolute(&sysroot)?)),
        sysroot_src: Some(absolute(&library)?),
        target_dir_config: TargetDirectoryConfig::Directory(builds.clone().into()),
        ..CargoConfig::default()
    };
    // Facts are about the code that the compiler sees.
    config.cfg_overrides.global = CfgDiff::new(Vec::new(), vec![CfgAtom::Flag(sym::rust_analyzer)]);
    // The workspace's own cargo settings may name a build folder inside it.
    config.extra_env.insert("CARGO_BUILD_BUILD_DIR".to_owned(), Some(builds.to_string()));
    config.extra_env.insert("CARGO_TARGET_DIR".to_owned(), Some(builds.to_string()));
    if options.offline {
        config.extra_env.insert("CARGO_NET_OFFLINE".to_owned(), Some("true".to_owned()));
    }
    Ok(config)
}

/// Resolves the dependencies, on a copy of the lock file, and builds scripts and proc macros.
fn build(options: &Options, config: &CargoConfig) -> Result<ProjectWorkspace> {
    let broken = |error: &anyhow::Error| {
        let message = format!("cargo cannot resolve the workspace: {}", error.root_cause());
        Error::new(ErrorKind::Workspace, message.trim_end())
            .with_hint("--hir needs every dependency; see that `cargo metadata` succeeds")
    };
    let manifest = ProjectManifest::from_manifest_file(absolute(&options.workspace.join("Cargo.toml"))?);
    let project = manifest.and_then(|manifest| ProjectWorkspace::load(manifest, config, &|_| ()));
    let mut project = project.map_err(|error| broken(&error))?;
    if let ProjectWorkspaceKind::Cargo { error: Some(error), .. } = &project.kind {
        return Err(broken(error));
    }
    if let Some(error) = project.sysroot.error() {
        return Err(no_std_source(error));
    }
    if let Some(error) = project.sysroot.metadata_error() {
        // Without `hashbrown`, for one, nothing that comes out of a `HashMap` has a type.
        let cause = &error[error.find("error:").unwrap_or(0)..];
        let message = format!("cannot get the standard library's own dependencies: {}", cause.trim());
        return Err(Error::new(ErrorKind::Tool, message)
            .with_hint("run --hir once without --offline, with the registry in reach"));
    }
    progress("Running build scripts and building proc macros");
    let scripts = project.run_build_scripts(config, &|_| ()).map_err(|error| broken(&error))?;
    if let Some(error) = scripts.error() {
        let message = format!("a build script or proc macro does not build:\n{}", error.trim());
        return Err(Error::new(ErrorKind::Workspace, message)
            .with_hint("see that `cargo check --all-targets` gets past it, or leave out --hir"));
    }
    project.set_build_scripts(scripts);
    Ok(project)
}

/// Asks the compiler that cargo would use in the workspace.
fn rustc(workspace: &Path, flag: &str) -> Result<String> {
    let failed = |cause: &str| {
        Error::new(ErrorKind::Tool, format!("`rustc {flag}` failed: {}", cause.trim()))
            .with_hint("install a Rust toolchain, and put `rustc` on PATH")
    };
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let output = rustc.arg(flag).current_dir(workspace).output();
    let output = output.map_err(|error| failed(&error.to_string()))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// `RUST_SRC_PATH`, else the toolchain's source, else the copy that is installed with this program.
fn std_source(sysroot: &Path, version: &str) -> Result<PathBuf> {
    let named = std::env::var_os("RUST_SRC_PATH").filter(|path| !path.is_empty());
    let own = sysroot.join("lib/rustlib/src/rust/library");
    let program = std::env::current_exe().unwrap_or_default();
    let installed = program.with_file_name(format!("../lib/cfdb/rust-src-{version}"));
    let library =
        named.map_or(if !own.exists() && installed.exists() { installed } else { own }, PathBuf::from);
    if !["core", "alloc", "std"].iter().all(|name| library.join(name).join("src/lib.rs").is_file()) {
        return Err(no_std_source(&format!("it is not in {}", library.display())));
    }
    library.canonicalize().map_err(|error| Error::io("open", library.display(), error))
}

fn no_std_source(cause: &str) -> Error {
    Error::new(ErrorKind::Tool, format!("--hir needs the standard library's source: {}", cause.trim()))
        .with_hint("run `rustup component add rust-src`, or set RUST_SRC_PATH to its `library` folder")
}

fn targets(db: &RootDatabase, vfs: &Vfs, cargo: &CargoWorkspace) -> Vec<Target> {
    let mut crates = BTreeMap::new();
    for krate in Crate::all(db) {
        let name = krate.display_name(db).map(|name| name.to_string()).unwrap_or_default();
        crates.insert((vfs.file_path(krate.root_file(db)).to_string(), name), krate);
    }
    let mut targets = BTreeMap::new();
    for package in cargo.packages().map(|package| &cargo[package]).filter(|package| package.is_member) {
        for target in package.targets.iter().map(|&target| &cargo[target]) {
            let kind = match target.kind {
                TargetKind::Lib { .. } => "lib",
                TargetKind::Bin | TargetKind::Other => "bin",
                TargetKind::Example => "example",
                TargetKind::Test => "test",
                TargetKind::Bench => "bench",
                TargetKind::BuildScript => "build",
            };
            if let Some(&krate) = crates.get(&(target.root.to_string(), target.name.replace('-', "_"))) {
                let folder = package.manifest.parent().to_path_buf().into();
                let found = Target { krate, package: package.name.clone(), folder, kind };
                targets.insert((&package.name, kind, &target.name), found);
            }
        }
    }
    targets.into_values().collect()
}

fn absolute(path: &Path) -> Result<AbsPathBuf> {
    let converted = path.to_str().and_then(|text| AbsPathBuf::try_from(text).ok());
    converted.ok_or_else(|| Error::io("use", path.display(), "it is not an absolute UTF-8 path"))
}
