//! The packages that are installed in a virtual environment beside a manifest. They are read, and never run.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use camino::Utf8PathBuf;
use cfdb_core::Sources;
use cfdb_extract::cache::Cache;

use super::{Project, join};
use crate::lower::{self, Options};
use crate::summary::Summary;

const FOLDERS: [&str; 3] = [".venv", "venv", "env"];

/// How many of its modules one run may read.
const CAPACITY: usize = 1 << 15;

#[derive(Default)]
pub(crate) struct Environment {
    /// Each `site-packages`, with the sorted names in it. Those hold the versions, and so stand for its content.
    folders: Vec<(Utf8PathBuf, Vec<String>)>,
    /// By dotted name, the modules that were looked for.
    numbers: Mutex<BTreeMap<String, Option<usize>>>,
    modules: Vec<OnceLock<Box<Installed>>>,
}

pub(crate) struct Installed {
    pub name: String,
    pub is_package: bool,
    /// `None` for a namespace package.
    file: Option<Utf8PathBuf>,
    summary: OnceLock<Arc<Summary>>,
}

impl Environment {
    pub fn find(sources: &Sources, project: &Project) -> Self {
        let mut folders = Vec::new();
        for top in project.manifests.keys().flat_map(|folder| FOLDERS.map(|name| join(folder, name))) {
            if sources.read(join(&top, "pyvenv.cfg")).is_ok() {
                let versions =
                    sources.list(join(&top, "lib")).into_iter().map(|version| format!("lib/{version}"));
                for folder in
                    versions.chain(["Lib".to_owned()]).map(|lib| format!("{top}/{lib}/site-packages"))
                {
                    let names = Vec::from_iter(
                        sources.list(&folder).into_iter().filter(|name| name != "__pycache__"),
                    );
                    folders.extend((!names.is_empty()).then(|| (sources.root().join(folder), names)));
                }
            }
        }
        let capacity = if folders.is_empty() { 0 } else { CAPACITY };
        Self { folders, numbers: Mutex::default(), modules: (0..capacity).map(|_| OnceLock::new()).collect() }
    }

    pub fn capacity(&self) -> usize {
        self.modules.len()
    }

    /// The number of an installed module, which lasts for this run.
    pub fn number(&self, module: &str) -> Option<usize> {
        if self.folders.is_empty() {
            return None;
        }
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = numbers.get(module) {
            return known;
        }
        let next = numbers.len();
        let found = self.locate(module).and_then(|found| self.modules.get(next)?.set(Box::new(found)).ok());
        *numbers.entry(module.to_owned()).or_insert(found.map(|()| next))
    }

    pub fn get(&self, number: usize) -> Option<&Installed> {
        self.modules.get(number)?.get().map(|module| &**module)
    }

    /// A package of stubs goes before the code, and so does a stub beside it.
    fn locate(&self, module: &str) -> Option<Installed> {
        let (top, rest) = module.split_once('.').unwrap_or((module, ""));
        let tops = [format!("{top}-stubs"), top.to_owned()];
        let paths = tops
            .iter()
            .flat_map(|top| self.folders.iter().map(|it| it.0.join(join(top, &rest.replace('.', "/")))));
        let paths: Vec<Utf8PathBuf> = paths.collect();
        let endings = ["/__init__.pyi", "/__init__.py", ".pyi", ".py"];
        let mut files =
            paths.iter().flat_map(|path| endings.map(|ending| Utf8PathBuf::from(format!("{path}{ending}"))));
        let file = files.find(|file| file.is_file());
        let is_package = file.as_ref().is_none_or(|file| file.file_stem() == Some("__init__"));
        (file.is_some() || paths.iter().any(|path| path.is_dir())).then(|| Installed {
            name: module.to_owned(),
            is_package,
            file,
            summary: OnceLock::new(),
        })
    }
}

impl Hash for Environment {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folders.iter().for_each(|(_, names)| names.hash(state));
    }
}

impl Installed {
    pub fn summary(&self, cache: &Cache) -> &Arc<Summary> {
        self.summary.get_or_init(|| {
            let bytes = self.file.as_ref().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
            let is_stub = self.file.as_ref().is_some_and(|file| file.extension() == Some("pyi"));
            let name = format!("{}.{is_stub}.installed", blake3::hash(&bytes));
            Arc::new(
                cache.get_or_make(&name, || {
                    lower::summarize(Ok(&bytes), Options { is_stub, is_library: true })
                }),
            )
        })
    }
}
