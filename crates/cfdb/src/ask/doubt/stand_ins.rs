//! Items that are not in the facts, because no bound use names them, but that a query's targets could be.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::paths::{Entry, Lookup};
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel, Facts, Id, Label, Node, Result, key};
use cfdb_store::FilterOp;
use cfdb_store::outline::{Known, Pattern, Variable};
use rustc_hash::FxHashSet;

use super::World;
use super::knowledge::{admits, admits_node, listed_qnames, of_node, targets, truths};
use super::libraries::Library;
use crate::workspace::languages::{self, last_segment, qualifier};

/// A name that no rule would look for. Conditions that admit it admit any name.
const ANY_NAME: &str = "zq0";

/// The kinds that an item known only by name is tried with.
const KINDS: [&str; 10] =
    ["Method", "Fn", "Const", "Class", "Struct", "Trait", "Interface", "Enum", "TypeAlias", "Macro"];

/// What a declaration says, and neither an index nor a use does.
const DECLARED_FLAGS: [&str; 3] = ["is_deprecated", "is_async", "is_unsafe"];

/// What is not known of an item whose kind is not.
const SET_BY_KIND: [&str; 3] = ["kind", "implicit_use", "is_constructor"];

pub(super) struct StandIn {
    pub node: Node,
    /// The node with only what is really known of its form.
    pub shape: Node,
    /// It stands for everything in its library, whatever the name.
    pub is_any: bool,
    /// The workspace declares or imports its library.
    pub is_present: bool,
    /// It is the same for stand-ins that the query is not seen to tell apart.
    pub likeness: Id,
}

#[derive(Default)]
pub(super) struct StandIns {
    /// In the order of their ids.
    pub all: Vec<StandIn>,
    /// The qnames of the types, as opposed to traits, that targets may be members of.
    pub types: BTreeSet<String>,
    /// The standard packages of which the query takes every item, whatever its name.
    pub whole: BTreeSet<String>,
}

struct Maker<'a> {
    world: &'a World<'a>,
    pattern: &'a Pattern,
    variable: Variable,
    /// Sorted: every name that an unbound use or a gap spells.
    names: &'a [String],
    /// The qnames of the items and variants in the facts.
    existing: &'a FxHashSet<&'a str>,
    made: &'a mut BTreeMap<Id, StandIn>,
}

/// `indexed` are the roots whose path indexes were read for the query.
pub(super) fn make(world: &World<'_>, pattern: &Pattern, indexed: &BTreeSet<String>) -> Result<StandIns> {
    let of_gaps = world.regions.iter().flat_map(|region| region.names.iter().flatten().map(String::as_str));
    let names = BTreeSet::from_iter(world.uses.iter().map(|used| used.name()).chain(of_gaps));
    let names = Vec::from_iter(names.into_iter().map(str::to_owned));
    let nodes = [Label::ITEM, Label::VARIANT].into_iter().flat_map(|label| world.nodes(label));
    let existing: FxHashSet<&str> = nodes.map(|node| node.get(key::QNAME)).collect();
    let (mut made, mut whole) = (BTreeMap::new(), BTreeSet::new());
    let is_type = |kind: &str| ["Struct", "Enum", "Union"].contains(&kind);
    let types = world.nodes(Label::ITEM).iter().filter(|item| is_type(item.get(key::KIND)));
    let mut types: BTreeSet<String> = types.map(|item| item.get(key::QNAME).to_owned()).collect();
    for variable in targets(pattern) {
        let mut maker =
            Maker { world, pattern, variable, names: &names, existing: &existing, made: &mut made };
        let mut qnames = listed_qnames(pattern, variable);
        // A listing tells nothing new of a fact, unless that is a method whose type is no fact.
        let is_known = |qname: &str| {
            existing.contains(qname) && (existing.contains(qualifier(qname)) || is_free(world, qname))
        };
        qnames.iter_mut().for_each(|qnames| qnames.retain(|qname| !is_known(qname)));
        for library in Library::all(world, pattern, variable) {
            maker.named(&library)?;
            let prefixes = library.admitted_prefixes(pattern, variable);
            if prefixes.is_empty() {
                continue;
            }
            match library.listing(world, indexed, qnames.as_ref())? {
                Some(listing) => {
                    types.extend(
                        listing.values().flatten().filter(|it| is_type(&it.kind)).map(|it| it.qname.clone()),
                    );
                    maker.listed(&library, &listing);
                    whole.extend(maker.takes_any_name(&library, &prefixes[0]).then_some(library.package));
                }
                None => maker.unlisted(&library, &prefixes),
            }
        }
        maker.sought();
        maker.unread();
    }
    Ok(StandIns { all: made.into_values().collect(), types, whole })
}

/// Whether no method among the facts has this qname.
fn is_free(world: &World<'_>, qname: &str) -> bool {
    let mut named = world.nodes(Label::ITEM).iter().filter(|item| item.get(key::QNAME) == qname);
    named.all(|item| item.get(key::KIND) != ItemKind::Method)
}

/// The edges from stand-ins to their packages and modules, and those of the packages that are no facts.
pub(super) fn surroundings(world: &World<'_>, stand_ins: &[StandIn]) -> Facts {
    let mut facts = Facts::default();
    let mut packages: BTreeMap<&str, Id> =
        world.packages.crates.nodes.iter().map(|it| (it.get(key::NAME), it.id)).collect();
    let modules: BTreeMap<&str, Id> =
        world.nodes(Label::MODULE).iter().map(|it| (it.get(key::QNAME), it.id)).collect();
    for item in stand_ins.iter().map(|it| &it.node).filter(|node| node.label == Label::ITEM) {
        let name = item.get(key::CRATE);
        let package = *packages.entry(name).or_insert_with(|| {
            let node = Node::new(Label::CRATE, Id::of(&["stand-in", name])).and(key::NAME, name);
            facts.add(node.and(key::IS_EXTERN, true).and(key::LANGUAGE, item.get(key::LANGUAGE)))
        });
        facts.link(item.id, EdgeLabel::IN_CRATE, package);
        if let Some(&module) = modules.get(item.get(key::MODULE_QPATH)) {
            facts.link(item.id, EdgeLabel::IN_MODULE, module);
        }
    }
    facts
}

/// A qname as it is shown: that of a stand-in for any name becomes a pattern.
pub(super) fn described(qname: &str) -> String {
    qname.replace(ANY_NAME, "*")
}

/// An outside item with what an index, or only its qname, says of it.
pub(super) fn outside(family: &str, package: &str, entry: &Entry) -> Node {
    let (qname, name) = (entry.qname.as_str(), last_segment(&entry.qname));
    let label = if entry.kind == "Variant" { Label::VARIANT } else { Label::ITEM };
    let node = Node::new(label, Id::of(&["stand-in", family, qname, &entry.kind])).and(key::QNAME, qname);
    let node = node.and(key::NAME, name).and(key::CRATE, package).and(key::IS_EXTERN, true);
    if label == Label::VARIANT {
        return node;
    }
    // A method's module is that of its type.
    let module = if entry.kind == "Method" { qualifier(qualifier(qname)) } else { qualifier(qname) };
    let module = qname.split_once(':').filter(|(_, rest)| !rest.starts_with(':')).map_or(module, |it| it.0);
    let node = node.and(key::LANGUAGE, family).and(key::MODULE_QPATH, module).and(key::KIND, &entry.kind);
    let node = node.and(key::VISIBILITY, "pub").and(key::IS_EXPORTED, true);
    completed(node.and(key::HAS_SELF, entry.has_self).and(key::PARAM_COUNT, entry.param_count))
}

fn completed(mut node: Node) -> Node {
    languages::complete(&mut node, |_| false);
    node
}

impl Maker<'_> {
    /// Those whose qname or other path the query spells out.
    fn named(&mut self, library: &Library) -> Result<()> {
        let tests = ["qname", "paths"].map(|name| self.pattern.tests(self.variable, name)).concat();
        let tested = tests.into_iter().filter(|test| test.op == FilterOp::Equals).map(|test| &test.value);
        for path in tested.chain(super::knowledge::unread_paths(self.pattern)) {
            let root = library.language().root_of(path).unwrap_or_default();
            if root != library.root || self.existing.contains(path.as_str()) {
                continue;
            }
            let index = self
                .world
                .snapshot
                .path_index(root)?
                .filter(|_| library.language().spec().reads_dependencies);
            let entries = match index.as_ref().map_or(Lookup::Unknown, |index| index.lookup(path)) {
                Lookup::Found(entries) => entries.into_iter().cloned().collect(),
                Lookup::Missing { .. } => Vec::new(),
                Lookup::Unknown => vec![Entry { qname: path.clone(), ..Entry::default() }],
            };
            for entry in entries.iter().filter(|entry| entry.kind != "Module") {
                let mut node = outside(&library.family, &library.package, entry);
                if node.label == Label::ITEM {
                    node.put(key::PATHS, vec![path.clone()]);
                }
                self.add(node, library.is_present, false);
            }
        }
        Ok(())
    }

    fn listed(&mut self, library: &Library, listing: &super::libraries::Listing) {
        let has_any_name = self.world.regions.iter().any(|region| region.names.is_none());
        let is_spelt = |name: &&String| has_any_name || self.names.binary_search(name).is_ok();
        for entry in listing.iter().filter(|(name, _)| is_spelt(name)).flat_map(|(_, entries)| entries) {
            let is_its_own = library.language().root_of(&entry.qname) == Some(&library.root);
            let know = |name: &str| if name == "qname" { Known::Text(&entry.qname) } else { Known::Nothing };
            if is_its_own && entry.kind != "Module" && admits(self.pattern, self.variable, &know) {
                self.add(outside(&library.family, &library.package, entry), library.is_present, false);
            }
        }
    }

    fn takes_any_name(&self, library: &Library, prefix: &str) -> bool {
        let entry = Entry { qname: format!("{prefix}{ANY_NAME}"), ..Entry::default() };
        let any = outside(&library.family, &library.package, &entry);
        admits(self.pattern, self.variable, &|name| match name {
            "qname" | "name" | "crate" => of_node(&any, name),
            _ => Known::Nothing,
        }) && !self.pattern.unread_strings.iter().any(|it| it.starts_with(prefix))
    }

    /// Those in a library that may hold any name.
    fn unlisted(&mut self, library: &Library, prefixes: &[String]) {
        let tests = self.pattern.tests(self.variable, "qname");
        // A pattern such as `.*Repo\..*` is not about this library, though any name in it could be made to fit.
        let stranger = Library { package: ANY_NAME.to_owned(), root: ANY_NAME.to_owned(), ..library.clone() };
        let is_singled_out = stranger.admitted_prefixes(self.pattern, self.variable).is_empty();
        let mut qualifiers = BTreeSet::new();
        for prefix in prefixes {
            qualifiers.extend(tests.iter().flat_map(|test| test.qualifiers(prefix)));
            let modules = self.pattern.tests(self.variable, "module_qpath");
            let modules = modules.iter().flat_map(|test| test.beginnings()).map(|(module, _)| module);
            let within = modules.flat_map(|module| library.language().prefixes(&module).into_iter().take(1));
            qualifiers.extend(within.chain([prefix.clone()]).filter(|it| it.starts_with(prefix)));
        }
        qualifiers.retain(|it| !it.ends_with('/') && !self.is_own_namespace(library, it));
        let item =
            |qname: String| outside(&library.family, &library.package, &Entry { qname, ..Entry::default() });
        for start in &qualifiers {
            let any = item(format!("{start}{ANY_NAME}"));
            let know = |name: &str| {
                if ["qname", "name"].contains(&name) { of_node(&any, name) } else { Known::Nothing }
            };
            let is_any_name = admits(self.pattern, self.variable, &know);
            let is_made_to_fit = !is_singled_out && !prefixes.contains(start);
            if is_any_name && is_made_to_fit {
                continue;
            }
            if is_any_name && self.add(any.clone(), library.is_present, true) {
                let unread =
                    self.pattern.unread_strings.iter().filter(|it| self.names.binary_search(it).is_ok());
                unread
                    .for_each(|name| _ = self.add(item(format!("{start}{name}")), library.is_present, false));
                continue;
            }
            let could_end = |names: &[String]| {
                admits(self.pattern, self.variable, &|attribute| match attribute {
                    "qname" => Known::Path(start, names),
                    "name" => Known::OneOf(names),
                    _ => Known::Nothing,
                })
            };
            let mut fitting = Vec::new();
            bisect(self.names, &could_end, &mut fitting);
            // A gap may hold a name that nothing else spells.
            let written = self.pattern.tests(self.variable, "name").into_iter().chain(tests.iter().copied());
            let written: Vec<String> = written.filter_map(|test| test.example()).collect();
            for name in fitting.into_iter().chain(written.iter().map(|text| last_segment(text))) {
                self.add(item(format!("{start}{name}")), library.is_present, false);
            }
        }
    }

    /// Those that an unbound use seeks in a module of the workspace, where a macro or a build may declare them.
    fn sought(&mut self) {
        let modules = self.world.nodes(Label::MODULE);
        let modules: BTreeMap<&str, &Node> =
            modules.iter().map(|module| (module.get(key::QNAME), module)).collect();
        for used in &self.world.uses {
            let qname = used.node.get(key::SOUGHT);
            let mut scopes =
                std::iter::successors(Some(qualifier(qname)), |it| (!it.is_empty()).then(|| qualifier(it)));
            let Some(module) = scopes.find_map(|scope| modules.get(scope)).filter(|_| used.name() != "*")
            else {
                continue;
            };
            for home in [module.get(key::QNAME), qualifier(qname)] {
                let entry = Entry { qname: qname.to_owned(), ..Entry::default() };
                let mut node =
                    outside(&used.family, module.get(key::CRATE), &entry).and(key::IS_EXTERN, false);
                node.id = node.id.child(&[home]);
                self.add(
                    node.and(key::MODULE_QPATH, home).and(key::FILE, module.get(key::FILE)),
                    true,
                    false,
                );
            }
        }
    }

    /// The outside items in the facts that the conditions would admit if their declarations said more.
    fn unread(&mut self) {
        for item in self.world.nodes(Label::ITEM).iter().filter(|item| item.get(key::IS_EXTERN)) {
            let is_read = languages::named(item.get(key::LANGUAGE)).spec().reads_dependencies;
            if is_read
                || item.get(key::KIND) == ItemKind::Primitive
                || admits_node(self.pattern, self.variable, item)
            {
                continue;
            }
            // An installed declaration has told whether the item is deprecated.
            let is_told =
                |flag: &str| flag == key::IS_DEPRECATED.name() && !item.get(key::SIGNATURE_HASH).is_empty();
            let flagged = DECLARED_FLAGS[..2]
                .iter()
                .filter(|flag| !is_told(flag))
                .map(|flag| item.clone().with(flag, true));
            if let Some(mut node) =
                flagged.into_iter().find(|node| admits_node(self.pattern, self.variable, node))
            {
                node.id = node.id.child(&["unread", &self.variable.to_string()]);
                let (shape, likeness) = (item.clone(), node.id);
                self.made.insert(node.id, StandIn { shape, node, is_any: false, is_present: true, likeness });
            }
        }
    }

    /// Adds an item if the conditions admit it with some values of what is not known of it.
    fn add(&mut self, shape: Node, is_present: bool, is_any: bool) -> bool {
        let is_open = |attribute: &str| {
            DECLARED_FLAGS.contains(&attribute)
                || SET_BY_KIND.contains(&attribute) && shape.get(key::KIND).is_empty()
        };
        let know =
            |attribute: &str| if is_open(attribute) { Known::Nothing } else { of_node(&shape, attribute) };
        if !self.pattern.nodes[&self.variable].contains(&shape.label)
            || self.existing.contains(shape.get(key::QNAME))
            || !admits(self.pattern, self.variable, &know)
        {
            return false;
        }
        let mut node = shape.clone();
        if node.label == Label::ITEM {
            let kinds = if shape.get(key::KIND).is_empty() { &KINDS[..] } else { &[shape.get(key::KIND)] };
            let forms =
                kinds.iter().flat_map(|kind| (0..1 << DECLARED_FLAGS.len()).map(move |bits| (kind, bits)));
            let mut variants = forms.map(|(kind, bits)| {
                let flags = DECLARED_FLAGS.iter().enumerate();
                flags.fold(completed(shape.clone().and(key::KIND, *kind)), |node, (at, flag)| {
                    node.with(flag, bits >> at & 1 == 1)
                })
            });
            node = variants
                .find(|node| admits_node(self.pattern, self.variable, node))
                .unwrap_or_else(|| completed(node));
        }
        // Two queries may want different things of one name.
        node.id = node.id.child(&[&format!("{:?}", node.props)]);
        let unread = ["qname", "name"].map(|name| self.pattern.unread_strings.get(node.str(name)));
        let likeness = Id::of(&[&format!("{:?} {unread:?}", truths(self.pattern, self.variable, &node))]);
        self.made.insert(node.id, StandIn { node, shape, is_any, is_present, likeness });
        true
    }

    /// In a language that cfdb does not read, nothing tells a package's qname from the workspace's.
    fn is_own_namespace(&self, library: &Library, start: &str) -> bool {
        let first = |qname: &str| qname.split(['.', ':', '/']).next().unwrap_or_default().to_owned();
        let is_in_it = |item: &Node| !item.get(key::IS_EXTERN) && first(item.get(key::QNAME)) == first(start);
        !library.language().spec().is_read() && self.world.nodes(Label::ITEM).iter().any(is_in_it)
    }
}

/// Finds the names that pass a test which says whether any of several does.
fn bisect<'a>(names: &'a [String], has_any: &dyn Fn(&[String]) -> bool, found: &mut Vec<&'a str>) {
    match names {
        _ if names.is_empty() || !has_any(names) => {}
        [name] => found.push(name),
        _ => {
            let (first, second) = names.split_at(names.len() / 2);
            bisect(first, has_any, found);
            bisect(second, has_any, found);
        }
    }
}
