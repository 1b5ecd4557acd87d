//! The workspace's `.sql` files, and those in which an ORM declares tables.

use camino::Utf8Path;

use super::text::Sql;
use super::{Tables, script};
use crate::Project;

/// A larger file is a dump of data.
const LARGEST_BYTES: u64 = 4 << 20;

/// Their sorted paths.
pub(super) struct SqlFiles(Vec<String>);

impl SqlFiles {
    pub fn find(project: &Project) -> Self {
        let extensions = project.languages().iter().flat_map(|language| language.spec().schema_extensions);
        let extensions: Vec<&str> = extensions.copied().chain(["sql"]).collect();
        let is_small = |path: &str| {
            project.sources.root().join(path).metadata().is_ok_and(|file| file.len() <= LARGEST_BYTES)
        };
        Self(project.files(|path| has_extension(path, &extensions) && is_small(path)))
    }

    pub fn with_extension<'a>(&'a self, extensions: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(String::as_str).filter(|path| has_extension(path, extensions))
    }

    /// Each path and its hash.
    pub fn inputs(self, project: &Project) -> Vec<String> {
        self.0.into_iter().flat_map(|path| [project.sources.hash(&path), path]).collect()
    }

    /// Adds the tables that any of them declares, since code seldom names its migrations.
    pub fn define(&self, project: &Project, tables: &mut Tables) {
        for text in self.with_extension(&["sql"]).filter_map(|path| text(project, path)) {
            let declarations = script::statements(&text).into_iter().filter(|it| script::may_declare(it));
            declarations.filter_map(|it| Sql::read(it, true)).for_each(|sql| sql.define(tables));
        }
    }

    pub fn parse(&self, project: &Project, path: &str) -> Option<Sql> {
        self.has(path).then(|| Sql::read(&text(project, path)?, true))?
    }

    /// The file that a string in `file` names from that file's folder or one above. Failing that, the only
    /// one whose path ends with it, which is a guess.
    pub fn named(&self, project: &Project, file: &str, name: &str) -> Option<(String, bool)> {
        let name = name.trim_start_matches("${}").trim_start_matches("{}").trim_start_matches('/');
        let folders = Utf8Path::new(file).ancestors().skip(1);
        let mut paths = folders.map(|folder| project.sources.relative(folder.join(name)));
        if let Some(path) = paths.find(|path| self.has(path)) {
            return Some((path, false));
        }
        let mut ending = self.0.iter().filter(|path| Utf8Path::new(path).ends_with(name));
        ending.next().filter(|_| ending.next().is_none()).map(|path| (path.clone(), true))
    }

    fn has(&self, path: &str) -> bool {
        self.0.binary_search_by(|it| it.as_str().cmp(path)).is_ok()
    }
}

pub(super) fn is_sql_path(text: &str) -> bool {
    has_extension(text, &["sql"]) && !text.contains('\n')
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|it| it.eq_ignore_ascii_case(own)))
}

fn text(project: &Project, path: &str) -> Option<String> {
    let bytes = project.sources.read(path).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
