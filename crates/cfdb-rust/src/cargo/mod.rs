//! The packages of a workspace and of its dependencies, as cargo sees them.

mod command;
mod inputs;
mod kept;
mod salvage;
mod settings;
mod vendored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Metadata, NodeDep};
use cfdb_core::extract::Request;
use cfdb_core::{Error, ErrorKind, Result, Sources, Warning};
use serde::{Deserialize, Serialize};

use self::command::Cargo;
use self::settings::Settings;
use cfdb_extract::cache::Cache;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Workspace {
    pub packages: Vec<Package>,
    pub warnings: Vec<Warning>,
    /// A digest of the packages, which does not depend on where the workspace lies.
    pub digest: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Package {
    /// Cargo's id for a registry or git package; for a local one, the path of its manifest.
    pub key: String,
    pub name: String,
    pub version: String,
    pub manifest: Utf8PathBuf,
    pub is_member: bool,
    /// It is the second package of a [vendored] dependency.
    pub is_vendored: bool,
    /// It lies in a folder that can change, not in cargo's store.
    pub is_local: bool,
    pub is_published: bool,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
    /// For a dependency with more than [`MANY_FEATURES`]: those that are on in any build of the workspace.
    pub enabled_features: Option<BTreeSet<String>>,
}

/// A crate with more features than this is generated, as `windows-sys` and `web-sys` are, with a module for each.
const MANY_FEATURES: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Target {
    /// As code spells it, with `_` for `-`.
    pub name: String,
    pub kind: TargetKind,
    pub root: Utf8PathBuf,
    pub edition: u16,
    pub is_proc_macro: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum TargetKind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
    Build,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Dependency {
    pub package_name: String,
    pub rename: Option<String>,
    pub role: Role,
    /// Its place in [`Workspace::packages`], or why it is unavailable.
    pub package: std::result::Result<usize, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    Normal,
    Dev,
    Build,
}

impl Workspace {
    /// Loads the workspaces whose manifests are in these folders, as one graph. An error of the kind `Tool`
    /// says that cargo could not be started.
    pub fn load(request: &Request<'_>, folders: &[String], cache: &Arc<Cache>) -> Result<Self> {
        let sources = request.sources;
        let version = match kept::find(request, folders, cache) {
            (_, Some(workspace)) => return Ok(workspace.located(sources)),
            (version, None) => version,
        };

        let mut workspace = Self::default();
        let (mut watcher, earlier) = (inputs::Watcher::new(sources), inputs::targets_now(sources));
        for folder in folders {
            let folder: Utf8PathBuf = sources.root().join(folder).components().collect();
            watcher.workspace(&folder);
            let settings = Settings::read(sources.root(), &folder, &mut watcher)?;
            let cargo = Cargo { offline: request.offline, settings };
            workspace.absorb(Self::load_one(request, &cargo, folder.join("Cargo.toml"))?);
        }
        vendored::leave_out_unread(&mut workspace.packages, sources);
        workspace.packages.iter().filter(|package| package.is_local).for_each(|p| watcher.package(p));
        if workspace.lacks_dependencies() {
            watcher.absent_manifests();
        }
        let (inputs, workspace) = (watcher.finish(&earlier)?, workspace.portable(sources));
        inputs.into_iter().for_each(|inputs| kept::store(&version, request, folders, inputs, &workspace));
        Ok(workspace.located(sources))
    }

    pub fn lacks_dependencies(&self) -> bool {
        let members = self.packages.iter().filter(|package| package.is_member);
        members.flat_map(|package| &package.dependencies).any(|dependency| dependency.package.is_err())
    }

    fn load_one(request: &Request<'_>, cargo: &Cargo, manifest: Utf8PathBuf) -> Result<Self> {
        let shown = request.sources.relative(&manifest);
        if let Err(cause) = request.sources.read(&manifest) {
            return Err(Error::new(ErrorKind::Workspace, format!("cannot read {manifest}: {cause}"))
                .with_hint("run cfdb in a Cargo workspace, or name one with --workspace"));
        }
        let failure = match cargo.locked(&manifest)? {
            Ok(metadata) => return Ok(Self::from_metadata(&metadata, request.sources)),
            Err(failure) => failure,
        };
        let members = cargo.without_dependencies(&manifest)?.map_err(|cause| {
            Error::new(ErrorKind::Workspace, format!("cargo cannot read {shown}: {cause}"))
                .with_hint(manifest_hint(&manifest))
        })?;
        let lock = members.workspace_root.join("Cargo.lock");
        let has_lock = request.sources.read(&lock).is_ok();
        let copy = match has_lock && !failure.contains("--locked") && !failure.contains("lock file") {
            true => Err(failure),
            false => cargo.on_a_copy(&members.workspace_root, &manifest)?,
        };
        let mut workspace = match copy {
            Ok(metadata) => Self::from_metadata(&metadata, request.sources),
            Err(cause) => return Ok(salvage::workspace(cargo, &members, request.sources, &cause)),
        };
        // With only local packages there are no versions to choose, so a missing lock changes nothing.
        if has_lock || workspace.packages.iter().any(|package| !package.is_local) {
            let (code, state) =
                if has_lock { ("stale_lock", "out of date") } else { ("missing_lock", "missing") };
            let lock = request.sources.relative(&lock);
            let message = format!(
                "{lock} is {state}, so dependencies were resolved on a copy; `cargo update --workspace` writes it"
            );
            workspace.warnings.push(Warning::new(code, message));
        }
        Ok(workspace)
    }

    fn from_metadata(metadata: &Metadata, sources: &Sources) -> Self {
        let places: BTreeMap<_, _> = metadata.packages.iter().zip(0..).map(|(p, at)| (&p.id, at)).collect();
        let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let nodes: BTreeMap<_, _> = nodes.map(|node| (&node.id, node)).collect();
        let packages = metadata.packages.iter().map(|package| {
            let edges = nodes.get(&package.id).into_iter().flat_map(|node| &node.deps);
            let edges: Vec<_> = edges.filter_map(|edge| Some((edge, *places.get(&edge.pkg)?))).collect();
            let dependencies = package.dependencies.iter().filter_map(|wanted| {
                let named = edges.iter().filter(|(_, at)| *metadata.packages[*at].name == wanted.name);
                let (_, at) = named.max_by_key(|(edge, at)| fit(wanted, edge, &metadata.packages[*at]))?;
                Some(Dependency::new(wanted, Ok(*at)))
            });
            let is_member = is_member(metadata, package, sources.root());
            let is_generated = package.source.is_some() && package.features.len() > MANY_FEATURES;
            let node = nodes.get(&package.id).filter(|_| is_generated);
            let enabled_features = node.map(|node| node.features.iter().map(ToString::to_string).collect());
            Package {
                dependencies: dependencies.collect(),
                enabled_features,
                ..Package::new(package, is_member)
            }
        });
        let mut packages = Vec::from_iter(packages);
        packages.extend(vendored::second_packages(metadata, &packages, sources));
        Self { packages, ..Self::default() }
    }

    /// Adds another workspace's packages; one that both have is kept once.
    fn absorb(&mut self, other: Self) {
        let mut places: BTreeMap<String, usize> =
            self.packages.iter().zip(0..).map(|(package, at)| (package.key.clone(), at)).collect();
        let mut moved = Vec::new();
        for package in &other.packages {
            let next = places.len();
            moved.push(*places.entry(package.key.clone()).or_insert(next));
        }
        for (mut package, &at) in other.packages.into_iter().zip(&moved) {
            for dependency in &mut package.dependencies {
                dependency.package = dependency.package.clone().map(|old| moved[old]);
            }
            match self.packages.get_mut(at) {
                Some(known) if package.is_member => *known = package,
                Some(known) => {
                    let both = known.enabled_features.take().zip(package.enabled_features);
                    known.enabled_features = both.map(|(these, those)| &these | &those);
                }
                None => self.packages.push(package),
            }
        }
        self.warnings.extend(other.warnings);
    }
}

impl Package {
    fn new(package: &cargo_metadata::Package, is_member: bool) -> Self {
        let is_local = package.source.is_none();
        let mut targets: Vec<Target> = package.targets.iter().map(Target::new).collect();
        targets.retain(|target| is_member || target.kind == TargetKind::Lib);
        targets.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        Self {
            key: if is_local { package.manifest_path.to_string() } else { package.id.repr.clone() },
            name: package.name.to_string(),
            version: package.version.to_string(),
            manifest: package.manifest_path.clone(),
            is_member,
            is_vendored: false,
            is_local,
            is_published: package.publish.as_ref().is_none_or(|registries| !registries.is_empty()),
            targets,
            dependencies: Vec::new(),
            enabled_features: None,
        }
    }

    pub fn folder(&self) -> &Utf8Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }
}

impl Target {
    fn new(target: &cargo_metadata::Target) -> Self {
        let kinds = [
            (target.is_bin(), TargetKind::Bin),
            (target.is_test(), TargetKind::Test),
            (target.is_example(), TargetKind::Example),
            (target.is_bench(), TargetKind::Bench),
            (target.is_custom_build(), TargetKind::Build),
        ];
        Self {
            name: target.name.replace('-', "_"),
            kind: kinds.into_iter().find(|(is, _)| *is).map_or(TargetKind::Lib, |(_, kind)| kind),
            root: target.src_path.clone(),
            edition: target.edition.as_str().parse().unwrap_or(2024),
            is_proc_macro: target.is_proc_macro(),
        }
    }
}

impl TargetKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lib => "lib",
            Self::Bin => "bin",
            Self::Test => "test",
            Self::Example => "example",
            Self::Bench => "bench",
            Self::Build => "build",
        }
    }
}

impl Dependency {
    fn new(wanted: &cargo_metadata::Dependency, package: std::result::Result<usize, String>) -> Self {
        let role = match wanted.kind {
            DependencyKind::Development => Role::Dev,
            DependencyKind::Build => Role::Build,
            _ => Role::Normal,
        };
        Self { package_name: wanted.name.clone(), rename: wanted.rename.clone(), role, package }
    }

    /// Its key in the manifest.
    pub fn manifest_key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.package_name)
    }
}

/// A workspace's members count wherever they lie. If `root` is only a part of one, those in it count.
fn is_member(metadata: &Metadata, package: &cargo_metadata::Package, root: &Utf8Path) -> bool {
    metadata.workspace_members.contains(&package.id)
        && (metadata.workspace_root.starts_with(root) || package.manifest_path.starts_with(root))
}

/// How well an edge of the resolved graph answers a manifest's entry, among those to packages of its name.
fn fit(wanted: &cargo_metadata::Dependency, edge: &NodeDep, package: &cargo_metadata::Package) -> [bool; 3] {
    let has_name = match &wanted.rename {
        Some(rename) => rename.replace('-', "_") == edge.name,
        None => package.targets.iter().any(|target| target.name.replace('-', "_") == edge.name),
    };
    let has_role = edge.dep_kinds.iter().any(|role| role.kind == wanted.kind && role.target == wanted.target);
    [has_name, has_role, wanted.req.matches(&package.version)]
}

/// A manifest may be sound, and need a newer cargo than the user's default one.
fn manifest_hint(manifest: &Utf8Path) -> String {
    let names = ["rust-toolchain", "rust-toolchain.toml"];
    let mut pins = manifest.ancestors().skip(1).flat_map(|folder| names.map(|name| folder.join(name)));
    match pins.find(|pin| pin.is_file()) {
        Some(pin) => format!(
            "fix the manifest; or if it needs the toolchain in {pin}, which cfdb does not follow, name that in RUSTUP_TOOLCHAIN"
        ),
        None => "fix the manifest; `cargo metadata --no-deps` shows the same error".to_owned(),
    }
}
