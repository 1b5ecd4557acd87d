//! What the settings in one folder say: `pyproject.toml`, `setup.cfg`, `setup.py` and lists of requirements.

use std::collections::BTreeMap;

use cfdb_core::{Error, ErrorKind, Place, Result, Sources};
use toml::Value;

use super::requirements::{REQUIREMENTS, normalized, required};
use super::{join, split};
use crate::ini::Ini;
use crate::lower::{self, Options};
use crate::summary::{ExprId, ExprKind, Summary, keyword};

#[derive(Default, Hash)]
pub(crate) struct Manifest {
    /// Empty if the folder declares no distribution.
    pub name: String,
    pub version: String,
    /// The file, the line and the column of its name.
    pub place: Option<(String, u32, u32)>,
    pub is_published: bool,
    /// By normalized name, whether each is only for development.
    pub dependencies: BTreeMap<String, bool>,
    /// The folders from which its packages are imported, relative to the workspace.
    pub roots: Vec<String>,
    /// Each entry point's group, name, and `module:function`.
    pub entry_points: Vec<[String; 3]>,
    /// pytest's `python_files`, `python_classes` and `python_functions`, if they are set.
    pub test_patterns: [Vec<String>; 3],
}

const TEST_PATTERNS: [&str; 3] = ["python_files", "python_classes", "python_functions"];

/// The settings of build tools that name the folder in which the packages lie.
const ROOT_KEYS: [&str; 8] = [
    "tool.setuptools.packages.find.where",
    "tool.setuptools.package-dir.",
    "tool.maturin.python-source",
    "tool.pdm.build.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.hatch.build.targets.wheel.sources",
];

/// The name in a `pyproject.toml`.
pub(crate) fn pyproject_name(text: &str) -> Option<String> {
    let settings = Value::Table(text.trim_start_matches('\u{feff}').parse().ok()?);
    strings(&settings, "project.name").chain(strings(&settings, "tool.poetry.name")).next().map(str::to_owned)
}

impl Manifest {
    /// # Errors
    /// Its `pyproject.toml` is no TOML.
    pub fn read(sources: &Sources, folder: &str) -> Result<Self> {
        let read = |name: &str| {
            let path = join(folder, name);
            let text =
                String::from_utf8_lossy(&sources.read(&path).ok()?).trim_start_matches('\u{feff}').to_owned();
            Some((path, text))
        };
        let mut manifest = Self::default();
        if let Some((path, text)) = read("pyproject.toml") {
            let settings = text.parse().map_err(|error: toml::de::Error| {
                let place = Place::of_span(&path, &text, error.span().unwrap_or_default());
                Error::new(ErrorKind::Workspace, error.message()).at(place)
            })?;
            manifest.add_pyproject(&Value::Table(settings));
            manifest.place_name(path, &text);
        }
        for (path, text) in ["setup.cfg", "pytest.ini", "tox.ini"].into_iter().filter_map(read) {
            manifest.add_ini(&Ini::parse(&text));
            manifest.place_name(path, &text);
        }
        if let Some((path, text)) = read("setup.py") {
            manifest.add_setup(&lower::summarize(
                Ok(text.as_bytes()),
                Options { is_stub: false, is_library: true },
            ));
            manifest.place_name(path, &text);
        }
        if let Some(pipfile) = read("Pipfile").and_then(|(_, text)| text.parse().ok().map(Value::Table)) {
            manifest.require(entries(&pipfile, "packages").map(|entry| entry.0), false);
            manifest.require(entries(&pipfile, "dev-packages").map(|entry| entry.0), true);
        }
        for &(name, is_dev) in REQUIREMENTS {
            manifest.require(read(name).unwrap_or_default().1.lines(), is_dev);
        }
        manifest.dependencies.remove("python");
        manifest.dependencies.remove(&normalized(&manifest.name));
        manifest.roots = manifest.roots.iter().map(|root| join(folder, root)).collect();
        Ok(manifest)
    }

    pub fn is_named(&self, distribution: &str) -> bool {
        normalized(&self.name) == distribution
    }

    fn add_pyproject(&mut self, settings: &Value) {
        for table in ["project", "tool.poetry"] {
            let first = |key: &str| strings(settings, &format!("{table}.{key}")).next().unwrap_or_default();
            self.name_as(first("name"), first("version"));
            for (key, group) in [("scripts", "console_scripts"), ("gui-scripts", "gui_scripts")] {
                self.add_entry_points(group, entries(settings, &format!("{table}.{key}")));
            }
        }
        for (group, table) in entries(settings, "project.entry-points") {
            self.add_entry_points(
                group,
                table.as_table().into_iter().flatten().map(|(key, it)| (key.as_str(), it)),
            );
        }
        let is_private = strings(settings, "project.classifiers").any(|it| it.starts_with("Private ::"))
            || ["tool.poetry.package-mode", "tool.uv.package"]
                .iter()
                .any(|key| at(settings, key) == Some(&Value::Boolean(false)));
        self.is_published = at(settings, "build-system").is_some() && !is_private;

        self.require(strings(settings, "project.dependencies"), false);
        self.require(entries(settings, "tool.poetry.dependencies").map(|entry| entry.0), false);
        for (extra, list) in entries(settings, "project.optional-dependencies") {
            let is_dev = ["dev", "test", "doc", "lint"].iter().any(|start| extra.starts_with(start));
            self.require(texts(list), is_dev);
        }
        let groups = ["dependency-groups", "tool.pdm.dev-dependencies"]
            .into_iter()
            .flat_map(|it| entries(settings, it));
        self.require(
            groups.flat_map(|(_, list)| texts(list)).chain(strings(settings, "tool.uv.dev-dependencies")),
            true,
        );
        let groups =
            entries(settings, "tool.poetry.group").flat_map(|(_, group)| entries(group, "dependencies"));
        self.require(
            groups.chain(entries(settings, "tool.poetry.dev-dependencies")).map(|entry| entry.0),
            true,
        );

        let poetry = at(settings, "tool.poetry.packages").and_then(Value::as_array).into_iter().flatten();
        let hatch =
            strings(settings, "tool.hatch.build.targets.wheel.packages").map(|package| split(package).0);
        let roots = ROOT_KEYS.iter().flat_map(|key| strings(settings, key));
        self.roots
            .extend(roots.chain(poetry.flat_map(|it| strings(it, "from"))).chain(hatch).map(str::to_owned));
        for (patterns, key) in self.test_patterns.iter_mut().zip(TEST_PATTERNS) {
            let set = ["ini_options.", ""]
                .into_iter()
                .flat_map(|table| strings(settings, &format!("tool.pytest.{table}{key}")));
            patterns.extend(set.flat_map(str::split_whitespace).map(str::to_owned));
        }
    }

    fn add_ini(&mut self, ini: &Ini) {
        self.name_as(ini.get("metadata", "name"), ini.get("metadata", "version"));
        self.require(ini.get("options", "install_requires").lines(), false);
        let unnamed =
            ini.get("options", "package_dir").lines().filter_map(|line| line.trim().strip_prefix('='));
        self.roots.extend(unnamed.map(|root| root.trim().to_owned()));
        for (group, lines) in ini.section("options.entry_points") {
            lines.lines().for_each(|line| self.add_entry_line(group, line));
        }
        for section in ["pytest", "tool:pytest"] {
            let words = |key| ini.get(section, key).split_whitespace().map(str::to_owned);
            self.roots.extend(words("pythonpath"));
            self.test_patterns
                .iter_mut()
                .zip(TEST_PATTERNS)
                .for_each(|(patterns, key)| patterns.extend(words(key)));
        }
    }

    /// Takes the literals that a `setup.py` passes to `setup`.
    fn add_setup(&mut self, script: &Summary) {
        let calls = script.exprs.iter().filter_map(|expr| expr.kind.call());
        let is_setup = |callee: ExprId| script[callee].kind.name().is_some_and(|name| name == "setup");
        let Some((_, args)) = calls.into_iter().find(|(callee, _)| is_setup(*callee)) else { return };
        let text =
            |expr: ExprId| if let ExprKind::String(text) = &script[expr].kind { text.as_str() } else { "" };
        let list = |expr: ExprId| match &script[expr].kind {
            ExprKind::Collection(_, elements) => elements.iter().map(|&element| text(element)).collect(),
            _ => Vec::from_iter(text(expr).lines()),
        };
        let table = |key| match keyword(args, key).map(|expr| &script[expr].kind) {
            Some(ExprKind::Dict(entries)) => {
                entries.iter().filter_map(|(key, it)| Some((text((*key)?), *it))).collect()
            }
            _ => Vec::new(),
        };
        self.is_published = true;
        self.name_as(keyword(args, "name").map_or("", text), keyword(args, "version").map_or("", text));
        self.require(keyword(args, "install_requires").into_iter().flat_map(list), false);
        self.require(table("extras_require").into_iter().flat_map(|(_, extra)| list(extra)), true);
        let unnamed = table("package_dir").into_iter().filter(|(package, _)| package.is_empty());
        self.roots.extend(unnamed.map(|(_, root)| text(root).to_owned()));
        for (group, lines) in table("entry_points") {
            list(lines).into_iter().for_each(|line| self.add_entry_line(group, line));
        }
    }

    fn name_as(&mut self, name: &str, version: &str) {
        if self.name.is_empty() {
            (self.name, self.version) = (name.to_owned(), version.to_owned());
        }
    }

    /// Finds its name in the file that has just been read, if that gave it.
    fn place_name(&mut self, path: String, text: &str) {
        if self.place.is_none() && !self.name.is_empty() {
            let at = text.find("name").and_then(|key| Some(key + text[key..].find(&self.name)?)).unwrap_or(0);
            let (line, col) = cfdb_extract::Lines::new(text).place(at);
            self.place = Some((path, line, col));
        }
    }

    fn require<'r>(&mut self, requirements: impl Iterator<Item = &'r str>, is_dev: bool) {
        for name in requirements.filter_map(required) {
            *self.dependencies.entry(name).or_insert(is_dev) &= is_dev;
        }
    }

    fn add_entry_points<'v>(&mut self, group: &str, table: impl Iterator<Item = (&'v str, &'v Value)>) {
        table.for_each(|(name, it)| {
            self.add_entry_line(group, &format!("{name}={}", it.as_str().unwrap_or_default()))
        });
    }

    /// `name = module:function [extra]`.
    fn add_entry_line(&mut self, group: &str, line: &str) {
        let Some((name, target)) = line.split_once('=') else { return };
        let target = target.split('[').next().unwrap_or_default().replace(' ', "");
        self.entry_points.push([group.to_owned(), name.trim().to_owned(), target]);
    }
}

pub(crate) fn at<'v>(settings: &'v Value, path: &str) -> Option<&'v Value> {
    path.split('.').try_fold(settings, |table, key| table.get(key))
}

/// The string at a dotted path, or those of the list there.
pub(crate) fn strings<'v>(settings: &'v Value, path: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    at(settings, path).into_iter().flat_map(texts)
}

pub(crate) fn entries<'v>(
    settings: &'v Value,
    path: &str,
) -> impl Iterator<Item = (&'v str, &'v Value)> + use<'v> {
    at(settings, path)
        .and_then(Value::as_table)
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
