//! Commands that clap or structopt derive from types.

use cfdb_core::Id;
use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arms::{self, Arm, Key};
use super::frameworks::{self, Framework};
use super::marked::{attributes, first_string, settings};
use super::{Entry, Found, Spot, grouped};
use crate::emit::Emitter;
use crate::model::{Def, DefId, DefKind, World};
use crate::syntax::attrs::{self, Meta};
use crate::syntax::signature::{Path, Shape};
use crate::syntax::{Token, decl, split};
use crate::types::Ty;

const DERIVES: &[&str] = &["Parser", "Subcommand", "Args", "StructOpt", "Clap"];
/// Types may share subcommands, and so make exponentially many.
const MAX_COMMANDS: usize = 20_000;

/// Whether a type has a derive that is named like one of clap's.
pub(super) fn is_derived(world: &World<'_>, id: DefId) -> bool {
    derives(world, id).iter().any(|path| DERIVES.contains(&path.name()))
}

pub(super) fn derived(emitter: &mut Emitter<'_>, found: &Found) -> Vec<Entry> {
    let world = emitter.world;
    let mut is_clap = |id: DefId| {
        derives(world, id).iter().any(|path| {
            matches!(frameworks::of_macro(&mut emitter.types, id, path), Some((Framework::Clap, _)))
        })
    };
    let mut types = Vec::from_iter(found.parsers.iter().copied().filter(|&id| is_clap(id)));
    types.sort_by_cached_key(|&id| emitter.id_of(id));
    let arms = grouped(
        found
            .arms
            .iter()
            .filter_map(|arm| if let Key::Variant(variant) = arm.key { Some((variant, arm)) } else { None }),
    );
    let mut tree =
        Tree { emitter, types: types.iter().copied().collect(), arms, open: Vec::new(), entries: Vec::new() };

    let inner: FxHashSet<DefId> = types.iter().flat_map(|&id| tree.parts(id)).collect();
    for id in types {
        let mut parsers =
            Vec::from_iter(found.parsed_in.iter().filter(|(ty, _)| *ty == id).map(|(_, spot)| *spot));
        parsers.retain(|parser| !parser.is_test || world.def(id).cfg.is_test);
        let is_parser = derives(world, id).iter().any(|path| !matches!(path.name(), "Args" | "Subcommand"));
        if !inner.contains(&id) || (is_parser && !parsers.is_empty()) {
            tree.root(id, is_parser, parsers.iter().map(|parser| parser.def).collect());
        }
    }
    tree.entries
}

struct Tree<'a, 'w> {
    emitter: &'a mut Emitter<'w>,
    types: FxHashSet<DefId>,
    arms: FxHashMap<DefId, Vec<&'a Arm>>,
    /// The types being read, of which one may contain itself.
    open: Vec<DefId>,
    entries: Vec<Entry>,
}

impl Tree<'_, '_> {
    /// A type that is no `Parser` is added to a command made elsewhere, so only its subcommands count.
    fn root(&mut self, id: DefId, is_parser: bool, handlers: Vec<DefId>) {
        let world = self.emitter.world;
        let marks = attributes(world, id);
        let written = ["bin_name", "name"].into_iter().find_map(|key| first_string(setting(&marks, key)?));
        let name = written.unwrap_or_else(|| world.package_name(id.unit).to_owned());
        let Some(mut entry) = self.entry(id, name, handlers) else { return };
        entry.inputs = self.read(id, &entry);
        self.entries.extend(is_parser.then_some(entry));
    }

    /// Adds the subcommands that a struct, an enum or a variant gives to `command`, and returns its arguments.
    fn read(&mut self, id: DefId, command: &Entry) -> Vec<Id> {
        if self.open.contains(&id) || self.entries.len() > MAX_COMMANDS {
            return Vec::new();
        }
        self.open.push(id);
        let (world, mut inputs) = (self.emitter.world, Vec::new());
        let def = world.def(id);
        if def.kind == DefKind::Enum {
            world.children(id).for_each(|(variant, _)| self.subcommand(variant, command));
        }
        let source = def.source.as_ref().filter(|_| def.kind != DefKind::Enum);
        let tokens = source.map(|source| source.tokens()).unwrap_or_default();
        for (position, marks) in field_attributes(def, &tokens).iter().enumerate() {
            let has = |key| setting(marks, key).is_some();
            if has("flatten") || has("subcommand") || def.signature.shape == Shape::Tuple {
                inputs.extend(
                    self.field_type(id, position).map(|ty| self.read(ty, command)).unwrap_or_default(),
                );
            } else if !has("skip") {
                inputs.extend(self.emitter.field_id(id, position));
            }
        }
        self.open.pop();
        inputs
    }

    fn subcommand(&mut self, variant: DefId, parent: &Entry) {
        let world = self.emitter.world;
        let (marks, of_enum) = (attributes(world, variant), attributes(world, world.parent(variant)));
        let has = |key| setting(&marks, key).is_some();
        let style =
            setting(&marks, "rename_all").or_else(|| setting(&of_enum, "rename_all")).and_then(first_string);
        let name = match setting(&marks, "name").and_then(first_string) {
            _ if has("skip") => return,
            _ if has("external_subcommand") => "*".to_owned(),
            Some(name) => name,
            None => renamed(&world.def(variant).name, &style.unwrap_or_default()),
        };
        let own = arms::handlers(
            self.arms.get(&variant).into_iter().flatten().copied(),
            world.def(variant).cfg.is_test,
        );
        let handlers = if own.is_empty() { parent.handlers.clone() } else { own };
        let is_flattened = has("flatten");
        let name = if is_flattened { parent.name.clone() } else { format!("{} {name}", parent.name) };
        let Some(mut entry) = self.entry(variant, name, handlers) else { return };
        entry.spot.is_test |= parent.spot.is_test;
        entry.inputs = self.read(variant, &entry);
        self.entries.extend((!is_flattened).then_some(entry));
    }

    fn entry(&mut self, id: DefId, name: String, handlers: Vec<DefId>) -> Option<Entry> {
        let spot = Spot::of(self.emitter.world, id, self.emitter.id_of(id)?)?;
        Some(Entry { handlers, ..Entry::new("cli_command", name, Some(Framework::Clap), spot) })
    }

    /// The derived types that this one holds, unless it is test code that borrows them.
    fn parts(&mut self, id: DefId) -> Vec<DefId> {
        let world = self.emitter.world;
        let records = world.children(id).map(|(variant, _)| variant).chain([id]);
        let fields = records.flat_map(|record| {
            (0..world.def(record).signature.inputs.len()).map(move |position| (record, position))
        });
        let held = fields.filter_map(|(record, position)| self.field_type(record, position));
        held.filter(|&ty| ty != id && (world.def(ty).cfg.is_test || !world.def(id).cfg.is_test)).collect()
    }

    /// Seen through `Option` and `Box`.
    fn field_type(&mut self, record: DefId, position: usize) -> Option<DefId> {
        let types = self.emitter.types.inputs(record);
        let layers = std::iter::successors(types.get(position), |ty| {
            if let Ty::App(_, inner) = ty { inner.first() } else { None }
        });
        layers.filter_map(Ty::head).find(|ty| self.types.contains(ty))
    }
}

fn derives(world: &World<'_>, id: DefId) -> Vec<Path> {
    let lists =
        attributes(world, id).into_iter().filter(|meta| meta.name() == "derive").map(|meta| meta.arguments());
    lists
        .flat_map(|list| split::commas(list, 0..list.len()).into_iter().map(|path| Path::simple(list, path)))
        .collect()
}

/// `tokens` are those of the definition's source.
fn field_attributes<'t>(def: &Def, tokens: &'t [Token]) -> Vec<Vec<Meta<'t>>> {
    let Some(source) = def.source.as_ref().filter(|_| def.kind != DefKind::Enum) else { return Vec::new() };
    let parts = decl::parts_group(tokens, &source.extent).map(|open| split::parts(tokens, open));
    parts
        .into_iter()
        .flatten()
        .take(def.signature.inputs.len())
        .map(|part| attrs::flattened(tokens, part.attrs))
        .collect()
}

/// What follows a key in any of clap's attributes.
fn setting<'t>(marks: &[Meta<'t>], key: &'t str) -> Option<&'t [Token]> {
    let own = marks.iter().filter(|meta| matches!(meta.name(), "command" | "arg" | "clap" | "structopt"));
    own.flat_map(|meta| settings(meta.arguments(), key)).next()
}

/// A variant's name in the style that `rename_all` names.
fn renamed(name: &str, style: &str) -> String {
    match style.to_upper_camel_case().to_lowercase().trim_end_matches("case") {
        "camel" => name.to_lower_camel_case(),
        "pascal" => name.to_upper_camel_case(),
        "screamingsnake" => name.to_shouty_snake_case(),
        "snake" => name.to_snake_case(),
        "lower" => name.to_snake_case().replace('_', ""),
        "upper" => name.to_shouty_snake_case().replace('_', ""),
        "verbatim" => name.to_owned(),
        _ => name.to_kebab_case(),
    }
}
