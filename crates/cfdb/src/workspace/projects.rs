//! `.cfdb/projects.toml`: several workspaces under names, sharing one db.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Place, Result, suggest};
use serde::Deserialize;
use toml::Spanned;

use crate::report::text;
use crate::workspace::root;

const PATH: &str = ".cfdb/projects.toml";

/// A project is its name, not its folder: facts hold no folder, so that a checkout can move, and two
/// checkouts of one commit give the same snapshot.
#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    pub name: String,
    pub root: Utf8PathBuf,
    /// Replaces `.cfdb/concepts/`.
    pub concepts: Option<Utf8PathBuf>,
    /// Replaces the default rule folders.
    pub rules: Option<Utf8PathBuf>,
    /// Where the registry gives its folder.
    place: Option<Place>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Registry {
    #[serde(default)]
    project: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    path: Spanned<Utf8PathBuf>,
    concept_rules: Option<Utf8PathBuf>,
    arch_rules_dir: Option<Utf8PathBuf>,
}

/// The projects that the workspace at `home` registers.
pub(crate) fn registered(home: &Utf8Path) -> Result<Vec<Project>> {
    if !home.join(PATH).exists() {
        return Ok(Vec::new());
    }
    let source = text::read(&home.join(PATH))?;
    let mut projects = Vec::<Project>::new();
    for entry in text::toml::<Registry>(PATH, &source)?.project {
        let refuse = |fault: String| {
            Error::new(ErrorKind::Config, fault).at(Place::of_span(PATH, &source, entry.name.span()))
        };
        let name = entry.name.get_ref().clone();
        if name.is_empty() || name != plain(&name) {
            return Err(refuse(format!(
                "the project name `{name}` may hold only letters, digits, `-` and `_`"
            )));
        }
        if projects.iter().any(|project| project.name == name) {
            return Err(refuse(format!("two projects are named `{name}`"))
                .with_hint("give each checkout a name of its own"));
        }
        let folder = home.join(entry.path.get_ref());
        let root = root::named(&folder).unwrap_or(folder);
        // Beside the registry if it is there, else in the project.
        let locate = |path: Utf8PathBuf| {
            if root.join(&path).exists() && !home.join(&path).exists() {
                root.join(path)
            } else {
                home.join(path)
            }
        };
        let (concepts, rules) = (entry.concept_rules.map(locate), entry.arch_rules_dir.map(locate));
        let place = Some(Place::of_span(PATH, &source, entry.path.span()));
        projects.push(Project { name, root, concepts, rules, place });
    }
    Ok(projects)
}

/// The project of that name, or with no name the workspace at `home`.
pub(crate) fn select(home: &Utf8Path, name: Option<&str>) -> Result<Project> {
    let projects = registered(home)?;
    let is_wanted = |project: &&Project| name.map_or(project.root == home, |name| project.name == name);
    if let Some(project) = projects.iter().find(is_wanted) {
        return Ok(project.clone());
    }
    if let Some(name) = name.filter(|_| !projects.is_empty()) {
        let names: Vec<&str> = projects.iter().map(|project| project.name.as_str()).collect();
        let hint =
            format!("{} It has: {}", suggest::did_you_mean(name, names.iter().copied()), names.join(", "));
        return Err(
            Error::new(ErrorKind::NotFound, format!("{PATH} has no project `{name}`")).with_hint(hint.trim())
        );
    }
    // Without a registry, a name only says what to call this workspace.
    let name = plain(name.or(home.file_name()).unwrap_or("workspace"));
    Ok(Project { name, root: home.to_owned(), concepts: None, rules: None, place: None })
}

/// The registered projects of these names, each once; `*` stands for all.
pub(crate) fn several(home: &Utf8Path, names: &[String]) -> Result<Vec<Project>> {
    let mut projects = if names.is_empty() { return Ok(Vec::new()) } else { registered(home)? };
    if projects.is_empty() {
        return Err(Error::new(ErrorKind::NotFound, format!("{} registers no project", home.join(PATH)))
            .with_hint("list each as a [[project]] with a `name` and a `path`"));
    }
    names.iter().filter(|name| *name != "*").try_for_each(|name| select(home, Some(name)).map(drop))?;
    projects.retain(|project| names.iter().any(|name| name == "*" || *name == project.name));
    projects.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(projects)
}

impl Project {
    /// Stored snapshots stay readable when a checkout has gone; only its source is out of reach.
    pub fn require_source(&self) -> Result<()> {
        if self.root.is_dir() {
            return Ok(());
        }
        let error =
            Error::new(ErrorKind::Workspace, format!("the project `{}` is not at {}", self.name, self.root))
                .with_hint("if it has moved, correct its `path`; its snapshots stay valid");
        Err(self.place.iter().cloned().fold(error, Error::at))
    }
}

/// A name as it can stand in a keyspace's.
pub(crate) fn plain(name: &str) -> String {
    name.chars().take(64).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
