//! Names in queries and parameters, looked up in the facts. A name that selects nothing would
//! otherwise look like a rule that passes.

mod dotted;
mod edges;
mod import_paths;
mod imports;
mod known;
mod lookup;
mod outside;
mod patterns;
mod scoped;
mod slip;
pub(crate) mod tables;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::Spec;
use cfdb_core::paths::Lookup;
use cfdb_core::schema::ItemKind;
use cfdb_core::{Error, ErrorKind, Label, Node, Result, key, suggest};
use cfdb_store::{Symbol, Vetted};
use rayon::prelude::*;

use self::known::{Names, ends_with, spellings};
pub(crate) use self::values::unread_languages;
use crate::ask::rule::Rule;
use crate::report::{Diagnostic, Severity};
use crate::snapshot::{Origin, Snapshot};
use crate::workspace::languages::{self, last_segment};

/// An error lists at most this many candidates.
const CANDIDATES: usize = 12;

/// The first segment of a path, by which its path index goes.
fn root(qname: &str) -> &str {
    qname.split("::").next().unwrap_or_default()
}

/// The languages that give path indexes.
fn indexed_languages() -> impl Iterator<Item = &'static Spec> {
    languages::specs().filter(|spec| spec.reads_dependencies)
}

/// The roots whose path indexes the checks of a symbol read.
pub(crate) fn roots(symbol: &str) -> Vec<String> {
    let is_bare = !symbol.contains(':') && !lookup::is_primitive(symbol);
    let preludes = indexed_languages().filter_map(|spec| spec.prelude).filter(|_| is_bare);
    preludes.chain([root(&lookup::tidied(symbol).replace('.', "::"))]).map(str::to_owned).collect()
}

/// The qname that a symbol stands for: itself, the one it is another path of, or the one it ends.
pub(crate) fn resolve(snapshot: &Snapshot<'_>, symbol: &str) -> Result<String> {
    let symbol = symbol.trim();
    if !symbol.is_empty() && !snapshot.named(Label::ITEM, symbol)?.is_empty() {
        return Ok(symbol.to_owned());
    }
    let names = Names::read(snapshot)?;
    let spelled = |node: &Node, fits: &dyn Fn(&str) -> bool| spellings(node).any(|path| fits(&path));
    let select = |fits: &dyn Fn(&Node) -> bool| {
        names.all().filter(|n| fits(n)).map(|n| n.get(key::QNAME)).collect::<BTreeSet<_>>()
    };
    let is_suffix = |path: &str| ends_with(path, symbol);

    let mut found = select(&|node| node.get(key::QNAME) == symbol && !symbol.is_empty());
    if found.is_empty() {
        found = select(&|node| node.get(key::PATHS).iter().any(|path| path == symbol));
    }
    if found.is_empty()
        && let Some(index) = snapshot.path_index(root(symbol))?
        && let Lookup::Found(entries) = index.lookup(symbol)
        && let Some(entry) = entries.first()
    {
        // A dependency's item that nothing uses is no node, and truly has no callers.
        return Ok(entry.qname.clone());
    }
    if let Some(qname) = outside::canonical(&dotted::meant(snapshot)?, symbol).filter(|_| found.is_empty()) {
        return Ok(qname);
    }
    // An item goes before a module, field or variant of the same name.
    for is_item in [true, false] {
        if found.is_empty() {
            found = select(&|node| {
                (node.label == Label::ITEM) == is_item
                    && node.get(key::KIND) != ItemKind::Impl
                    && spelled(node, &is_suffix)
            });
        }
    }
    let aliased = if found.is_empty() { behind_alias(snapshot, symbol) } else { BTreeSet::new() };
    if !aliased.is_empty() {
        found = select(&|node| spelled(node, &|path| aliased.contains(path)));
    }
    let list = |qnames: &BTreeSet<&str>| {
        let more = qnames.len().checked_sub(CANDIDATES + 1).map(|more| format!("\n  and {} more", more + 1));
        qnames.iter().take(CANDIDATES).map(|qname| format!("\n  {qname}")).chain(more).collect::<String>()
    };
    match found.first() {
        Some(qname) if found.len() == 1 => Ok((*qname).to_owned()),
        Some(_) => Err(Error::new(ErrorKind::Usage, format!("`{symbol}` fits {} symbols", found.len()))
            .with_hint(format!("name one of:{}", list(&found)))),
        None => {
            let name = suggest::closest(last_segment(symbol), names.all().map(|node| node.get(key::NAME)));
            let similar = select(&|node| Some(node.get(key::NAME)) == name);
            let hint = if similar.is_empty() {
                "give a qname, another public path, or a unique suffix".to_owned()
            } else {
                format!("did you mean:{}", list(&similar))
            };
            Err(Error::new(ErrorKind::NotFound, format!("no symbol is named `{symbol}`")).with_hint(hint))
        }
    }
}

/// What a symbol would be called if it starts with an alias of a module that no import is written with.
fn behind_alias(snapshot: &Snapshot<'_>, symbol: &str) -> BTreeSet<String> {
    let Origin::WorkingTree(scan) = &snapshot.origin else { return BTreeSet::new() };
    let (alias, rest) = symbol.split_at(symbol.find(':').unwrap_or(symbol.len()));
    if alias.is_empty() || alias.starts_with('.') || rest.starts_with("::") {
        return BTreeSet::new();
    }
    let modules = scan.tree.roots().flat_map(|(it, _)| it.modules_of_alias(&scan.tree.sources, alias));
    modules.map(|module| module + rest).collect()
}

/// Refuses a name that no concept, or no context, has.
pub(crate) fn require(snapshot: &Snapshot<'_>, label: Label, name: &str) -> Result<()> {
    let nodes = snapshot.nodes(label)?;
    let known: BTreeSet<&str> = nodes.nodes.iter().map(|node| node.get(key::NAME)).collect();
    if known.contains(name) {
        return Ok(());
    }
    let what = label.as_str().to_lowercase();
    let mut hint = suggest::did_you_mean(name, known.iter().copied());
    if known.is_empty() {
        hint = format!("declare it with a [[{what}]] table in a .toml file in .cfdb/concepts/");
    } else if hint.is_empty() {
        let more = if known.len() > CANDIDATES { ", …" } else { "" };
        hint = format!(
            "the {what}s are {}{more}",
            Vec::from_iter(known.into_iter().take(CANDIDATES)).join(", ")
        );
    }
    Err(Error::new(ErrorKind::NotFound, format!("no {what} is named `{name}`")).with_hint(hint))
}

/// The qnames, and the starts of qnames, in a query that are other names of something outside the workspace,
/// each with the one name that the facts use.
pub(crate) fn other_names(snapshot: &Snapshot<'_>, vetted: &Vetted) -> Result<BTreeMap<String, String>> {
    let mut found = BTreeMap::new();
    // Facts of schema 1.0 have each spelling by itself.
    if snapshot.manifest.schema == (1, 0) {
        return Ok(found);
    }
    let meant = dotted::meant(snapshot)?;
    for symbol in vetted.symbols.iter().filter(|symbol| !symbol.via_paths) {
        if let Some(qname) = meant.iter().find_map(|language| language.canonical(&symbol.value))
            && snapshot.named(Label::ITEM, &symbol.value)?.is_empty()
        {
            found.insert(symbol.value.clone(), qname);
        }
    }
    let patterns = vetted.filters.iter().filter(|filter| filter.attribute == "qname");
    found.extend(
        patterns.filter_map(|filter| Some((filter.value.clone(), outside::with_canonical_start(filter)?))),
    );
    Ok(found)
}

/// What the facts show to be wrong with a query. `resolved` are qnames already known to be right.
pub(crate) fn problems(
    snapshot: &Snapshot<'_>,
    rule: &Rule,
    vetted: &Vetted,
    resolved: &BTreeSet<String>,
) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    let symbols = Vec::from_iter(vetted.symbols.iter().filter(|symbol| !symbol.value.is_empty()));
    let check = |symbol: &&Symbol| problem_with(snapshot, vetted, symbol, resolved.contains(&symbol.value));
    for (symbol, problem) in symbols.iter().zip(symbols.par_iter().map(check).collect::<Vec<_>>()) {
        found.extend(problem?.map(|problem| problem.at(rule.place(symbol.span.clone()))));
    }
    for filter in vetted.filters.iter().filter(|filter| !filter.value.is_empty()) {
        let problem = match filter.attribute.as_str() {
            "qname" => patterns::check(snapshot, filter)?,
            "db_table" | "db_column" => tables::check(snapshot, vetted, filter)?,
            "name" if matches!(filter.label, Some(Label::DB_TABLE | Label::DB_COLUMN)) => {
                tables::check(snapshot, vetted, filter)?
            }
            _ => values::check(snapshot, filter)?,
        };
        found.extend(problem.map(|problem| problem.at(rule.place(filter.span.clone()))));
    }
    found.extend(imports::between_modules(rule, vetted));
    found.extend(values::newer_than_facts(snapshot, rule, vetted));
    found.dedup_by(|a, b| a.message == b.message);
    Ok(found)
}

fn problem_with(
    snapshot: &Snapshot<'_>,
    vetted: &Vetted,
    symbol: &Symbol,
    is_resolved: bool,
) -> Result<Option<Diagnostic>> {
    let mut problem = if is_resolved { None } else { lookup::check(snapshot, symbol)? };
    if symbol.is_negated {
        // An exception that names nothing lets no violation through.
        return Ok(problem.filter(|it| it.code != lookup::UNVERIFIED));
    }
    if problem.is_none() && !is_resolved {
        problem = edges::never_joined(snapshot, vetted, symbol)?;
    }
    if problem.is_none() {
        problem = edges::ignores_implementations(snapshot, vetted, symbol)?;
    }
    Ok(problem.or_else(|| edges::is_operator(symbol)))
}

fn did_you_mean(severity: Severity, code: &str, message: String, nearest: Option<&str>) -> Diagnostic {
    let help = nearest.map(|near| format!("did you mean `{near}`?"));
    Diagnostic::new(severity, code, message).with_help(help.unwrap_or_default())
}
