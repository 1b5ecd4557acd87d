//! The gaps, as stretches of code of which only the words are known.

use std::collections::BTreeSet;

use cfdb_core::schema::GapKind;
use cfdb_core::{Id, Label, Node, Place, Result, key, schema};
use cfdb_store::outline::Known;

use super::packages::Packages;
use super::words::{alias_in, column_of, module_name};
use super::{Cause, Doubt};
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, Language, Target, Viewpoint};

/// The kinds of gap whose code stands in another file than the gap does.
const ELSEWHERE: [&str; 3] = ["missing_file", "missing_dependency", "generated_file"];

pub(super) struct Region {
    pub node: Node,
    pub family: String,
    /// Sorted. `None` if it may hold any name.
    pub names: Option<Vec<String>>,
    /// It may hold declarations, not only uses.
    pub may_declare: bool,
    /// It is in a package that the workspace depends on, so only what it uses of others could be a row.
    is_dependency: bool,
    /// It is a file that the facts lack, or holds some.
    is_whole_file: bool,
    /// What the qname of anything declared in it starts with.
    prefix: String,
    /// Sorted: the values of `language` that its code may have.
    languages: Vec<String>,
}

impl Region {
    /// The gaps that may hold anything at all. With `has_imports`, each also spells what its words are re-exports of.
    pub fn read(snapshot: &Snapshot<'_>, packages: &Packages, has_imports: bool) -> Result<Vec<Self>> {
        let gaps = snapshot.nodes(Label::GAP)?;
        let counted = gaps.nodes.iter().filter(|gap| !is_absent_plugin(gap, &gaps.nodes));
        let mut regions: Vec<Self> = counted.filter_map(|gap| Self::new(gap, packages)).collect();
        let is_loose =
            |region: &&mut Self| region.language().spec().has_function_members && region.names.is_some();
        let mut loose = regions.iter_mut().filter(is_loose).peekable();
        if has_imports && loose.peek().is_some() {
            let imports = snapshot.nodes(Label::IMPORT)?;
            let renaming =
                imports.nodes.iter().filter(|it| it.get(key::IS_REEXPORT) && !it.get(key::ALIAS).is_empty());
            let renames: Vec<(&str, &str)> =
                renaming.map(|it| (it.get(key::ALIAS), it.get(key::NAME))).collect();
            loose.for_each(|region| region.add_originals(&renames));
        }
        Ok(regions)
    }

    fn add_originals(&mut self, renames: &[(&str, &str)]) {
        while let Some(&(_, name)) =
            renames.iter().find(|(alias, name)| self.spells(alias) && !self.spells(name))
        {
            let names = self.names.get_or_insert_default();
            names.insert(names.partition_point(|known| known.as_str() < name), name.to_owned());
        }
    }

    fn new(gap: &Node, packages: &Packages) -> Option<Self> {
        let (kind, file) = (gap.get(key::KIND), gap.get(key::FILE));
        let words = Vec::from_iter(BTreeSet::from_iter(gap.get(key::NAMES).iter().cloned()));
        let is_unlisted = ELSEWHERE.contains(&kind) || words.is_empty();
        if is_unlisted && !gap.get(key::IS_BLOCKING) && kind != "generated_file" {
            return None;
        }
        let family = packages.family(gap).to_owned();
        let language = languages::named(&family);
        let may_declare = match kind {
            "unexpanded_macro" => language.may_declare(&words),
            "missing_dependency" => false,
            _ => true,
        };
        let prefix = match (gap.get(key::MODULE_QPATH), gap.get(key::CRATE)) {
            _ if kind == GapKind::QuotedCode => String::new(),
            // A method is named after its type, wherever in the crate its impl stands.
            (module, package) if language.spec().needs_declared_dependencies => {
                let root = language.root_of(module).unwrap_or(module);
                let named = [root, &language.root_of_package(package), file].map(str::to_owned);
                named.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
            }
            _ if ELSEWHERE.contains(&kind) => String::new(),
            ("", _) if language.spec().is_read() || family.is_empty() => file.to_owned(),
            (module, _) => module.to_owned(),
        };
        let kin = language.spec().names.iter().copied().chain([gap.get(key::LANGUAGE), family.as_str()]);
        let languages = Vec::from_iter(BTreeSet::from_iter(kin.map(str::to_owned)));
        Some(Self {
            node: gap.clone(),
            names: (!is_unlisted).then_some(words),
            may_declare,
            is_dependency: packages.is_dependency(&family, gap.get(key::CRATE)),
            is_whole_file: may_declare && (ELSEWHERE.contains(&kind) || !packages.is_read(file)),
            prefix,
            languages,
            family,
        })
    }

    pub fn language(&self) -> &'static dyn Language {
        languages::named(&self.family)
    }

    pub fn is_generated(&self) -> bool {
        matches!(GapKind::of(&self.node), Some(GapKind::GeneratedFile | GapKind::QuotedCode))
    }

    pub fn spells(&self, name: &str) -> bool {
        self.names.as_ref().is_none_or(|names| names.binary_search_by(|it| it.as_str().cmp(name)).is_ok())
    }

    /// Whether it spells each word of a name such as `side-effect`.
    pub fn spells_all(&self, name: &str) -> bool {
        cfdb_extract::names_in(name).iter().all(|word| self.spells(word))
    }

    /// The names of the modules from which it could import an item as their default export, under any name.
    pub fn default_imports<'a>(&self, item: &'a Node) -> Vec<&'a str> {
        // An extractor lists `default` for a file that imports one, but cannot tell in code that does not parse.
        let is_judged =
            self.node.get(key::KIND) == GapKind::SkippedFile && !self.node.get(key::MODULE_QPATH).is_empty();
        let paths = item.get(key::PATHS).iter().map(String::as_str).chain([item.get(key::QNAME)]);
        let modules = paths.filter_map(|path| path.strip_suffix(":default")).map(module_name);
        modules.filter(|name| (!is_judged || self.spells("default")) && self.spells_all(name)).collect()
    }

    /// Whether it could bring in a package that the rest of the workspace does not have.
    pub fn could_import(&self, package: &str) -> bool {
        let is_free = !self.language().spec().needs_declared_dependencies || self.is_outside_packages();
        self.node.get(key::KIND) == GapKind::MissingDependency
            || is_free && self.spells_all(&self.language().root_of_package(package))
    }

    /// Whether it could use something, if it spelt its name.
    pub fn could_reach(&self, target: &Target<'_>, packages: &Packages) -> bool {
        let (language, package) = (self.language(), self.node.get(key::CRATE));
        let from = Viewpoint { file: self.node.get(key::FILE), package, module: "" };
        let is_of_another = target.node.get(key::IS_EXTERN) && target.node.get(key::CRATE) != package;
        languages::could_be_kin(&self.family, packages.family(target.node))
            && (!self.is_dependency || is_of_another)
            && language.is_visible(target, &from)
            && (!language.spec().needs_declared_dependencies
                || self.is_outside_packages()
                || packages.may_depend(&self.family, package, target.node.get(key::CRATE)))
    }

    /// Whether a node of this label could stand in it.
    pub fn could_hold(&self, label: Label) -> bool {
        match label {
            Label::GAP => false,
            Label::CALL_SITE | Label::REFERENCE | Label::ARGUMENT | Label::LITERAL => true,
            Label::FILE => self.is_whole_file,
            Label::MODULE => self.is_whole_file || self.may_declare && self.could_nest(),
            Label::CRATE | Label::DEPENDENCY => self.names.is_none() && self.node.get(key::CRATE).is_empty(),
            _ => self.may_declare && is_in_code(label),
        }
    }

    /// Whether a row could be about a node of this label in it. What stands in a macro's input is there for
    /// the sake of the uses.
    pub fn could_be_about(&self, label: Label) -> bool {
        !self.is_dependency
            && self.could_hold(label)
            && (self.may_declare || [Label::CALL_SITE, Label::REFERENCE].contains(&label))
    }

    /// Whether it could declare an item of the workspace.
    pub fn may_declare_targets(&self) -> bool {
        self.may_declare && !self.is_dependency && !self.is_generated()
    }

    /// What is known of an attribute of an item in it that has this name.
    pub fn knows_of_named<'a>(&'a self, name: &'a String, attribute: &str) -> Known<'a> {
        match attribute {
            "name" => Known::Text(name),
            "qname" => Known::Path(&self.prefix, std::slice::from_ref(name)),
            _ => self.knows(Label::ITEM, attribute),
        }
    }

    /// Whether other code, of this family, could use what it declares.
    pub fn could_be_used_by(&self, family: &str) -> bool {
        let is_orphan = self.language().spec().needs_declared_dependencies && self.is_outside_packages();
        languages::could_be_kin(&self.family, family) && !is_orphan
    }

    /// It is the author's code, and is missing from the facts because something is wrong.
    pub fn is_broken_source(&self) -> bool {
        self.node.get(key::IS_BLOCKING) && self.may_declare
    }

    /// What is known of an attribute of any node of this label in it.
    pub fn knows(&self, label: Label, attribute: &str) -> Known<'_> {
        let gap = &self.node;
        let text =
            |name| Some(gap.str(name)).filter(|text| !text.is_empty()).map_or(Known::Nothing, Known::Text);
        let attribute = match (label, attribute) {
            (_, "label") => return Known::Text(label.as_str()),
            (Label::FILE, "path") => "file",
            (Label::MODULE, "qname") => "module_qpath",
            (Label::MODULE | Label::CRATE | Label::ENTRY_POINT, "name") => return Known::Nothing,
            (Label::ATTRIBUTE, "name") => "path",
            _ => attribute,
        };
        match (attribute, &self.names) {
            ("file", _) if !gap.get(key::SOUGHT).is_empty() && self.is_generated() => {
                Known::Prefix(folder_of(gap.get(key::SOUGHT)))
            }
            ("file", _) if ELSEWHERE.contains(&gap.get(key::KIND)) || self.is_generated() => Known::Nothing,
            // It may be a folder.
            ("file", _) if languages::family_of_file(gap.get(key::FILE)).is_none() => {
                Known::Prefix(gap.get(key::FILE))
            }
            ("file", _) => text("file"),
            ("crate", _) => text("crate"),
            ("project", _) => text("project"),
            ("is_extern", _) => Known::Flag(false),
            ("is_test", _) if gap.get(key::IS_TEST) => Known::Flag(true),
            ("is_unsafe", _) if !self.spells("unsafe") => Known::Flag(false),
            ("is_async", _) if !self.spells("async") => Known::Flag(false),
            ("language", _) if !self.family.is_empty() => Known::OneOf(&self.languages),
            ("module_qpath", _)
                if !gap.get(key::MODULE_QPATH).is_empty()
                    && gap.get(key::KIND) != GapKind::MissingDependency =>
            {
                if self.could_nest() {
                    Known::Prefix(gap.get(key::MODULE_QPATH))
                } else {
                    text("module_qpath")
                }
            }
            ("module_qpath", _) | ("qname", None) => Known::Prefix(&self.prefix),
            ("qname", Some(names)) => Known::Path(&self.prefix, names),
            ("name" | "callee_name", Some(names)) => Known::OneOf(names),
            ("path" | "callee_path" | "type_text" | "text", Some(names))
                if gap.get(key::KIND) != GapKind::UnexpandedMacro =>
            {
                Known::Words(names)
            }
            _ => Known::Nothing,
        }
    }

    /// Its first and last line.
    pub fn lines(&self) -> (i64, i64) {
        (self.node.get(key::LINE), self.node.get(key::LINE).max(self.node.get(key::END_LINE)))
    }

    /// A doubt for each line that spells one of the names or an alias of it, each of which comes with what it could stand for.
    /// Without names, or without the source, one doubt for all of it.
    pub fn doubts(&self, names: &[(&str, &str)], snapshot: &Snapshot<'_>) -> Vec<Doubt> {
        let (place, message) = (crate::report::place(&self.node), self.node.get(key::MESSAGE).to_owned());
        let cause = if self.is_generated() { Cause::Generated(message) } else { Cause::Unread(message) };
        let source = self.names.as_ref().and_then(|_| snapshot.source(&place.file)).unwrap_or_default();
        let (first, last) = self.lines();
        let lines = (1..).zip(source.trim_start_matches('\u{feff}').lines());
        let lines: Vec<(i64, &str)> = lines.filter(|(line, _)| (first..=last).contains(line)).collect();
        let whole = self.whole_key(&lines);
        let end = if self.node.get(key::KIND) == GapKind::ParseError { last } else { first };
        let doubt = |place, key, target: &str| Doubt {
            place,
            cause: cause.clone(),
            target: super::stand_ins::described(target),
            key,
            rows: Vec::new(),
            row_keys: Default::default(),
            gap_lines: usize::try_from(first).unwrap_or(0)..usize::try_from(end).unwrap_or(0) + 1,
        };

        let mut doubts = Vec::from_iter(names.is_empty().then(|| doubt(place.clone(), whole, "")));
        // One target for each word is enough to show.
        for (name, target) in names.chunk_by(|a, b| a.0 == b.0).map(|same| same[0]) {
            let before = doubts.len();
            let words: BTreeSet<&str> =
                lines.iter().filter_map(|(_, text)| alias_in(text, name)).chain([name]).collect();
            doubts.extend(lines.iter().filter_map(|&(line, text)| {
                let col = words.iter().filter_map(|word| column_of(word, text)).min()?;
                let at = Place::new(&place.file, usize::try_from(line).ok()?, col);
                Some(doubt(at, Id::of(&[&place.file, &text.split_whitespace().collect::<String>()]), target))
            }));
            if doubts.len() == before {
                doubts.push(doubt(place.clone(), whole, target));
            }
        }
        doubts
    }

    fn whole_key(&self, lines: &[(i64, &str)]) -> Id {
        let text: String = lines.iter().flat_map(|(_, text)| text.split_whitespace()).collect();
        let names = self.names.iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ");
        let what = if self.names.is_none() { self.node.get(key::MESSAGE) } else { "" };
        Id::of(&[self.node.get(key::FILE), self.node.get(key::KIND), what, &names, &text])
    }

    /// No manifest that was read says what it depends on.
    fn is_outside_packages(&self) -> bool {
        self.node.get(key::KIND) == GapKind::SkippedFile || self.node.get(key::CRATE).is_empty()
    }

    fn could_nest(&self) -> bool {
        self.names.is_none()
            || self.language().spec().module_keyword.is_some_and(|keyword| self.spells(keyword))
    }
}

/// Whether a gap is a missing folder, such as a submodule, that the workspace imports from only on demand.
/// The workspace is then meant to run without it, and every reply warns that it is missing.
fn is_absent_plugin(gap: &Node, all: &[Node]) -> bool {
    let is_inside =
        |import: &&Node| camino::Utf8Path::new(import.get(key::SOUGHT)).starts_with(gap.get(key::FILE));
    let mut imports = all.iter().filter(is_inside).peekable();
    gap.get(key::KIND) == GapKind::SkippedFile
        && gap.get(key::NAMES).is_empty()
        && imports.peek().is_some()
        && imports.all(|import| import.get(key::IS_OPTIONAL))
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether nodes of this label stand in code, unlike a concept or a commit.
pub(super) fn is_in_code(label: Label) -> bool {
    schema::table().node(label).is_some_and(|node| node.attribute("is_test").is_some())
}
