//! What a project's file says, with the files that it imports. Nothing is run.
//!
//! A condition that depends on the build, such as one on the target framework, may hold: what it adds is added,
//! and what it would remove stays.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::Sources;
use roxmltree::{Document, Node};

use super::{folder_of, stem};
use crate::syntax::decode;

/// Ends the growth of a property that is made of itself.
const MAX_VALUE_BYTES: usize = 1 << 16;
/// The properties that differ from build to build.
const VARYING: [&str; 7] = [
    "configuration",
    "platform",
    "os",
    "targetframework",
    "targetframeworkidentifier",
    "runtimeidentifier",
    "ci",
];

#[derive(Default)]
pub(super) struct Evaluation {
    /// By name in lower case.
    properties: BTreeMap<String, String>,
    pub sdks: Vec<String>,
    pub items: Vec<Item>,
    /// The files that are not XML, each with the cause.
    pub faults: Vec<(String, String)>,
    imported: BTreeSet<String>,
}

pub(super) struct Item {
    pub kind: String,
    pub value: String,
    pub is_removal: bool,
    /// It holds in every build, or stands in the project's own file.
    pub is_sure: bool,
    /// By name in lower case.
    pub metadata: BTreeMap<String, String>,
}

struct Reader<'r> {
    sources: &'r Sources,
    project: &'r str,
    found: Evaluation,
}

impl Evaluation {
    pub fn of(sources: &Sources, project: &str) -> Self {
        let mut reader = Reader { sources, project, found: Self::default() };
        reader.import_above(folder_of(project), "Directory.Build.props", true);
        reader.import_above(folder_of(project), "Directory.Packages.props", true);
        reader.import(project, true);
        reader.import_above(folder_of(project), "Directory.Build.targets", true);
        reader.found
    }

    /// `name` is in lower case.
    pub fn property(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", String::as_str)
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.property(name).eq_ignore_ascii_case(value)
    }

    pub fn included(&self, kind: &'static str) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.kind == kind && !item.is_removal)
    }
}

/// A path from the root, of one that is written in a folder.
pub(super) fn path_from(sources: &Sources, folder: &str, written: &str) -> String {
    sources.relative(sources.root().join(folder).join(written.trim().replace('\\', "/")))
}

impl Reader<'_> {
    fn import_above(&mut self, folder: &str, name: &str, is_sure: bool) {
        let folders = std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| folder_of(it)));
        let mut paths = folders.map(|folder| path_from(self.sources, folder, name));
        if let Some(path) = paths.find(|path| self.sources.read(path).is_ok()) {
            self.import(&path, is_sure);
        }
    }

    fn import(&mut self, path: &str, is_sure: bool) {
        let is_new = !path.starts_with("../") && self.found.imported.insert(path.to_owned());
        let Some(bytes) = is_new.then(|| self.sources.read(path).ok()).flatten() else { return };
        match Document::parse(decode(&bytes).trim_start()) {
            Ok(document) => self.element(document.root_element(), path, is_sure),
            Err(error) => self.found.faults.push((path.to_owned(), error.to_string())),
        }
    }

    fn element(&mut self, element: Node<'_, '_>, path: &str, is_sure: bool) {
        let Some(is_sure) = self.applies(element, path, is_sure) else { return };
        let children = element.children().filter(Node::is_element);
        self.found.sdks.extend(element.attribute("Sdk").map(str::to_owned));
        match element.tag_name().name() {
            "Project" | "ImportGroup" | "When" | "Otherwise" => {
                children.for_each(|it| self.element(it, path, is_sure))
            }
            "Choose" => {
                let mut is_sure = is_sure;
                for branch in children {
                    let applies = self.applies(branch, path, true);
                    self.element(branch, path, is_sure);
                    match applies {
                        Some(true) => break,
                        Some(false) => is_sure = false,
                        None => {}
                    }
                }
            }
            "Sdk" => self.found.sdks.extend(element.attribute("Name").map(str::to_owned)),
            "PropertyGroup" => children.for_each(|property| self.set(property, path, is_sure)),
            "ItemGroup" => children.for_each(|item| self.add(item, path, is_sure)),
            "Import" => {
                let written = element.attribute("Project").unwrap_or_default();
                let name = path.rsplit('/').next().unwrap_or_default();
                if written.contains("FileAbove") && written.contains(name) && !folder_of(path).is_empty() {
                    self.import_above(folder_of(folder_of(path)), name, is_sure);
                } else if let Some(written) = Some(self.expand(written, path)).filter(|it| !it.contains("$("))
                {
                    self.import(&path_from(self.sources, folder_of(path), &written), is_sure);
                }
            }
            _ => {}
        }
    }

    fn set(&mut self, property: Node<'_, '_>, path: &str, is_sure: bool) {
        let name = property.tag_name().name().to_lowercase();
        let Some(is_sure) = self.applies(property, path, is_sure) else { return };
        // Code that is wrongly taken for a test's would be passed over by rules.
        if is_sure || name != "istestproject" && !self.found.properties.contains_key(&name) {
            let value = self.expand(property.text().unwrap_or_default().trim(), path);
            self.found.properties.insert(name, value);
        }
    }

    fn add(&mut self, item: Node<'_, '_>, path: &str, is_sure: bool) {
        let Some(is_sure) = self.applies(item, path, is_sure) else { return };
        let attributes = item.attributes().map(|it| (it.name(), it.value()));
        let elements = item
            .children()
            .filter(Node::is_element)
            .map(|it| (it.tag_name().name(), it.text().unwrap_or_default()));
        let metadata =
            attributes.chain(elements).map(|(name, value)| (name.to_lowercase(), self.expand(value, path)));
        let metadata = BTreeMap::from_iter(metadata);
        for (operation, is_removal) in [("include", false), ("remove", true)] {
            let values = metadata.get(operation).into_iter().flat_map(|list| list.split(';')).map(str::trim);
            self.found.items.extend(
                values.filter(|value| !value.is_empty() && (is_sure || !is_removal)).map(|value| Item {
                    kind: item.tag_name().name().to_owned(),
                    value: value.replace("%20", " "),
                    is_removal,
                    is_sure: is_sure || path == self.project,
                    metadata: metadata.clone(),
                }),
            );
        }
    }

    /// `None` if an element's condition is false, and else whether it and those around it surely hold.
    fn applies(&self, element: Node<'_, '_>, path: &str, is_sure: bool) -> Option<bool> {
        match element.attribute("Condition").map_or(Some(true), |condition| self.truth(condition, path)) {
            Some(holds) => holds.then_some(is_sure),
            None => Some(false),
        }
    }

    fn truth(&self, condition: &str, path: &str) -> Option<bool> {
        let text = self.expand(condition, path).to_lowercase().replace(['\n', '\t'], " ");
        let comparison = |text: &str| {
            let bare = |side: &str| side.trim().trim_matches('\'').to_owned();
            match (text.split_once("=="), text.split_once("!="), bare(text).as_str()) {
                _ if text.contains(['(', ')']) => None,
                (Some((left, right)), ..) => Some(bare(left) == bare(right)),
                (_, Some((left, right)), _) => Some(bare(left) != bare(right)),
                (.., "true" | "!false") => Some(true),
                (.., "false" | "!true") => Some(false),
                _ => None,
            }
        };
        let combined = |parts: Vec<Option<bool>>, decisive: bool| match parts.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!parts.contains(&None)).then_some(!decisive),
        };
        if text.contains(" or ") && text.contains(" and ") && text.contains('(') {
            return None;
        }
        combined(
            text.split(" or ")
                .map(|all| combined(all.split(" and ").map(comparison).collect(), false))
                .collect(),
            true,
        )
    }

    /// What is not known stays as it is written.
    fn expand(&self, mut text: &str, path: &str) -> String {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("$(").filter(|_| expanded.len() < MAX_VALUE_BYTES) {
            let mut depth = 1;
            let Some(end) = rest.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            }) else {
                break;
            };
            expanded += before;
            expanded += &self.value(&rest[..end], path).unwrap_or_else(|| format!("$({})", &rest[..end]));
            text = &rest[end + 1..];
        }
        expanded + text
    }

    fn value(&self, expression: &str, path: &str) -> Option<String> {
        let (name, call) = expression.split_once('.').unwrap_or((expression, ""));
        let full = |folder: &str| self.sources.root().join(folder);
        let value = match name.trim().to_lowercase().as_str() {
            "msbuildthisfiledirectory" => format!("{}/", full(folder_of(path))),
            "msbuildprojectdirectory" => full(folder_of(self.project)).into_string(),
            "projectdir" => format!("{}/", full(folder_of(self.project))),
            "msbuildprojectname" => stem(self.project).to_owned(),
            "msbuildprojectextension" => ".csproj".to_owned(),
            name if VARYING.contains(&name) => return None,
            name if self.found.properties.contains_key(name) => self.found.property(name).to_owned(),
            "assemblyname" | "rootnamespace" => stem(self.project).to_owned(),
            _ => return None,
        };
        let Some((method, argument)) = call.split_once('(') else { return call.is_empty().then_some(value) };
        let argument = argument.strip_suffix(')')?.trim_matches(['\'', '"', '`']);
        let holds = match method {
            _ if value.contains("$(") || argument.contains([')', ',']) => return None,
            "Contains" => value.contains(argument),
            "StartsWith" => value.starts_with(argument),
            "EndsWith" => value.ends_with(argument),
            _ => return None,
        };
        Some(holds.to_string())
    }
}
