//! The workspace as module resolution sees it: the files that were found, each package linked
//! into `node_modules` as if installed, and each build product standing for its source.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cfdb_core::{Id, Sources};
use oxc_resolver::{FileMetadata, FileSystem, ResolveError};

use super::outputs::OutDirs;
use super::packages::{Packages, folders_above, join, package_name};

/// Stands for the workspace's root, so that the real folder's name cannot change an answer. It is
/// deep, so that a tsconfig can extend one above the workspace.
const ROOT: &str = "/_/_/_/_/_/_/_/_/workspace";
const BUILD_FOLDERS: [&str; 6] = ["dist", "build", "lib", "out", "esm", "cjs"];
const FORMAT_FOLDERS: [&str; 7] = ["esm", "cjs", "es", "mjs", "types", "dts", "src"];

#[derive(Clone, Default)]
pub(super) struct View(Arc<Contents>);

#[derive(Default)]
struct Contents {
    files: BTreeSet<String>,
    folders: BTreeSet<String>,
    /// Each linked package's folder, by its name.
    links: BTreeMap<String, String>,
    package_folders: BTreeSet<String>,
    /// The script that each package's `source` field names, by the package's folder.
    main_sources: BTreeMap<String, String>,
    out_dirs: OnceLock<OutDirs>,
    /// What has been read through [`Sources`].
    entries: Mutex<BTreeMap<String, Entry>>,
    reader: Mutex<Option<Sender<Read>>>,
}

/// A path to read, and where to send what is there.
type Read = (String, Sender<Entry>);

#[derive(Clone)]
enum Entry {
    File(Arc<[u8]>),
    Folder,
    Absent,
}

impl View {
    pub fn of(sources: &Sources, packages: &Packages) -> Self {
        let found = sources.found();
        let links = packages.linked.iter().map(|(name, &at)| (name.clone(), packages.all[at].folder.clone()));
        let located = packages.all.iter().flat_map(|package| package.located.values());
        let links = links.chain(located.map(|folder| (link_name(folder), folder.clone())));
        let main_sources =
            packages.all.iter().filter_map(|package| Some((package.folder.clone(), package.source.clone()?)));
        let manifests = found.iter().filter(|path| path.ends_with("package.json"));
        let manifests =
            manifests.filter_map(|path| Some((path.clone(), Entry::File(sources.read(path).ok()?))));
        let folders: BTreeSet<&str> = found.iter().flat_map(|path| folders_above(path)).collect();
        Self(Arc::new(Contents {
            files: found.iter().cloned().collect(),
            folders: folders.into_iter().map(str::to_owned).collect(),
            links: links.collect(),
            main_sources: main_sources.collect(),
            package_folders: packages.all.iter().map(|package| package.folder.clone()).collect(),
            entries: Mutex::new(manifests.collect()),
            ..Contents::default()
        }))
    }

    /// Runs `load` with the view open to files that were not found, as a tsconfig may extend one in
    /// `node_modules`. The resolver wants a file system that borrows nothing, so another thread
    /// holds `sources` and answers.
    pub fn with_reader<T>(&self, sources: &Sources, load: impl FnOnce() -> T) -> T {
        struct Closer<'v>(&'v View);
        impl Drop for Closer<'_> {
            fn drop(&mut self) {
                *lock(&self.0.0.reader) = None;
            }
        }

        let (requests, received) = mpsc::channel::<Read>();
        *lock(&self.0.reader) = Some(requests);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for (path, reply) in received {
                    let entry = match sources.read(&path) {
                        Ok(bytes) => Entry::File(bytes),
                        Err(error) if error.kind() == io::ErrorKind::Other => Entry::Folder,
                        Err(_) => Entry::Absent,
                    };
                    reply.send(entry).ok();
                }
            });
            let _closer = Closer(self);
            load()
        })
    }

    pub fn set_out_dirs(&self, out_dirs: OutDirs) {
        self.0.out_dirs.get_or_init(|| out_dirs);
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.0.files.contains(path)
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.0.folders.contains(path)
    }

    pub fn is_linked(&self, package: &str) -> bool {
        self.0.links.contains_key(package)
    }

    pub fn is_in_out_dir(&self, path: &str) -> bool {
        self.0
            .out_dirs
            .get()
            .is_some_and(|out_dirs| folders_above(path).any(|folder| out_dirs.contains_key(folder)))
    }

    /// The script that the `source` field of a linked package names.
    pub fn declared_source(&self, name: &str) -> Option<String> {
        self.0.main_sources.get(self.0.links.get(name)?).filter(|path| self.has_file(path)).cloned()
    }

    /// The found file that a path stands for.
    pub fn source_of(&self, path: &Path, guesses_build_folder: bool) -> Option<String> {
        let written = relative(path);
        let path = self.unlink(&written);
        let source = || self.built_from(&path, guesses_build_folder);
        if path != written {
            return source().or_else(|| self.has_file(&path).then(|| path.clone()));
        }
        if self.has_file(&path) { Some(path.clone()) } else { source() }
    }

    /// The source of a linked package whose manifest names only a bundle that is not there.
    pub fn main_source(&self, name: &str) -> Option<String> {
        let folder = self.0.links.get(name)?;
        ["ts", "tsx", "js", "jsx"]
            .into_iter()
            .map(|ending| join(folder, &format!("src/index.{ending}")))
            .find(|path| self.has_file(path))
    }

    /// The path that a resolver's path has in the workspace, through any package's link.
    pub fn real(&self, path: &Path) -> String {
        self.unlink(&relative(path))
    }

    fn unlink(&self, path: &str) -> String {
        let linked = path.strip_prefix("node_modules/").and_then(|inside| {
            let name = package_name(inside);
            Some(join(self.0.links.get(name)?, inside[name.len()..].trim_start_matches('/')))
        });
        linked.unwrap_or_else(|| path.to_owned())
    }

    /// The source of a file that a build would write.
    fn built_from(&self, path: &str, guesses_build_folder: bool) -> Option<String> {
        let endings = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ".jsx"];
        let stem = endings.into_iter().find_map(|ending| path.strip_suffix(ending))?;
        let mut stems = self.source_paths(stem, guesses_build_folder);
        // A bundler makes `db.js` of `db/index.ts`.
        if guesses_build_folder && !self.has_folder(stem) {
            let folders = stems.iter().filter(|folder| folder.rsplit('/').next() == stem.rsplit('/').next());
            stems.extend(folders.map(|folder| join(folder, "index")).collect::<Vec<_>>());
        }
        let extensions = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
        let mut files =
            stems.iter().flat_map(|stem| extensions.map(|extension| format!("{stem}.{extension}")));
        files.find(|file| self.has_file(file))
    }

    /// Where the source of something inside a build folder may be.
    fn source_paths(&self, path: &str, guesses_build_folder: bool) -> Vec<String> {
        let mut paths = Vec::new();
        for folder in std::iter::once(path).chain(folders_above(path)) {
            let (parent, name) = folder.rsplit_once('/').unwrap_or(("", folder));
            let inside = path[folder.len()..].trim_start_matches('/');
            if let Some(roots) = self.0.out_dirs.get().and_then(|out_dirs| out_dirs.get(folder)) {
                paths.extend(roots.iter().map(|root| join(root, inside)));
            }
            if guesses_build_folder
                && BUILD_FOLDERS.contains(&name)
                && self.0.package_folders.contains(parent)
            {
                let (first, rest) = inside.split_once('/').unwrap_or((inside, ""));
                let insides = [Some(inside), FORMAT_FOLDERS.contains(&first).then_some(rest)];
                paths.extend(insides.into_iter().flatten().map(|inside| join(&join(parent, "src"), inside)));
            }
        }
        paths
    }

    fn is_folder(&self, written: &str) -> bool {
        let path = self.unlink(written);
        let scope = written.strip_prefix("node_modules/@").filter(|scope| !scope.contains('/'));
        let holds_links = written == "node_modules" || scope.is_some();
        holds_links
            || self.0.folders.contains(&path)
            || self.source_paths(&path, true).iter().any(|source| self.0.folders.contains(source))
    }

    fn entry(&self, path: String) -> Entry {
        if let Some(entry) = lock(&self.0.entries).get(&path) {
            return entry.clone();
        }
        let Some(reader) = lock(&self.0.reader).clone() else { return Entry::Absent };
        let (reply, replies) = mpsc::channel();
        reader.send((path.clone(), reply)).ok();
        let entry = replies.recv().unwrap_or(Entry::Absent);
        lock(&self.0.entries).entry(path).or_insert(entry).clone()
    }
}

impl FileSystem for View {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.entry(self.real(path)) {
            Entry::File(bytes) => Ok(bytes.to_vec()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.read(path)?).into_owned())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_file = match () {
            () if self.source_of(path, true).is_some() => true,
            () if Path::new(ROOT).starts_with(path) || self.is_folder(&relative(path)) => false,
            () => match self.entry(self.real(path)) {
                Entry::File(_) => true,
                Entry::Folder => false,
                Entry::Absent => return Err(io::ErrorKind::NotFound.into()),
            },
        };
        Ok(FileMetadata::new(is_file, !is_file, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}

/// The name under which a folder is linked for the manifests that locate a dependency there. The
/// names that they give it may mean something else to other packages.
pub(super) fn link_name(folder: &str) -> String {
    format!("@located/{}", Id::of(&[folder]))
}

/// The resolver's path for a file of the workspace.
pub(super) fn absolute(path: &str) -> PathBuf {
    Path::new(ROOT).join(path)
}

fn relative(path: &Path) -> String {
    if let Ok(inside) = path.strip_prefix(ROOT) {
        return inside.to_string_lossy().replace('\\', "/");
    }
    let root = Path::new(ROOT).components();
    let shared = root.clone().zip(path.components()).take_while(|(a, b)| a == b).count();
    let ups = std::iter::repeat_n(Component::ParentDir, root.count() - shared);
    ups.chain(path.components().skip(shared)).collect::<PathBuf>().to_string_lossy().replace('\\', "/")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
