//! Names in queries and parameters, looked up in the facts. A name that selects nothing would
//! otherwise look like a rule that passes.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::paths::Lookup;
use cfdb_core::{EdgeLabel, Error, ErrorKind, Facts, Label, Layer, Node, Result, suggest};
use cfdb_store::{Filter, Symbol, Vetted};

use crate::rule::Rule;
use crate::snapshot::Snapshot;
use crate::{Diagnostic, Severity, tree};

/// An error lists at most this many candidates.
const CANDIDATES: usize = 12;

/// The first segment of a Rust path.
pub(crate) fn root(qname: &str) -> &str {
    qname.split("::").next().unwrap_or_default()
}

/// The last segment of a qname in any language.
pub(crate) fn last(qname: &str) -> &str {
    qname.rsplit([':', '.']).next().unwrap_or_default()
}

/// The qname that a symbol stands for: itself, the one it is another path of, or the one it ends.
pub(crate) fn resolve(snapshot: &Snapshot<'_>, symbol: &str) -> Result<String> {
    let symbol = symbol.trim();
    if !symbol.is_empty() && !snapshot.nodes_with(Label::ITEM, "qname", symbol, |_| true)?.is_empty() {
        return Ok(symbol.to_owned());
    }
    let names = Names::read(snapshot)?;
    let spelled = |node: &Node, fits: &dyn Fn(&str) -> bool| spellings(node).any(|path| fits(&path));
    let select = |fits: &dyn Fn(&Node) -> bool| {
        names.all().filter(|n| fits(n)).map(|n| n.str("qname")).collect::<BTreeSet<_>>()
    };
    let is_suffix = |path: &str| ends_with(path, symbol);

    let mut found = select(&|node| node.str("qname") == symbol && !symbol.is_empty());
    if found.is_empty() {
        found = select(&|node| node.list("paths").iter().any(|path| path == symbol));
    }
    if found.is_empty()
        && let Some(index) = snapshot.path_index(root(symbol))?
        && let Lookup::Found(entries) = index.lookup(symbol)
        && let Some(entry) = entries.first()
    {
        // A dependency's item that nothing uses is no node, and truly has no callers.
        return Ok(entry.qname.clone());
    }
    // An item goes before a module, field or variant of the same name.
    for is_item in [true, false] {
        if found.is_empty() {
            found = select(&|node| {
                (node.label == Label::ITEM) == is_item
                    && node.str("kind") != "Impl"
                    && spelled(node, &is_suffix)
            });
        }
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
            let name = suggest::closest(last(symbol), names.all().map(|node| node.str("name")));
            let similar = select(&|node| Some(node.str("name")) == name);
            let hint = if similar.is_empty() {
                "give a qname, another public path, or a unique suffix".to_owned()
            } else {
                format!("did you mean:{}", list(&similar))
            };
            Err(Error::new(ErrorKind::NotFound, format!("no symbol is named `{symbol}`")).with_hint(hint))
        }
    }
}

/// Refuses a name that no concept, or no context, has.
pub(crate) fn require(snapshot: &Snapshot<'_>, label: Label, name: &str) -> Result<()> {
    let nodes = snapshot.nodes(label)?;
    let known: BTreeSet<&str> = nodes.nodes.iter().map(|node| node.str("name")).collect();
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

/// What the facts show to be wrong with a query. `resolved` are qnames already known to be right.
pub(crate) fn problems(
    snapshot: &Snapshot<'_>,
    rule: &Rule,
    vetted: &Vetted,
    resolved: &BTreeSet<String>,
) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    let follows_dispatch = vetted.needs.edges.iter().any(|edge| edge.0 == EdgeLabel::DISPATCHES_TO);
    for symbol in vetted.symbols.iter().filter(|symbol| !symbol.value.is_empty()) {
        let mut problem = if resolved.contains(&symbol.value) { None } else { misnamed(snapshot, symbol)? };
        if problem.is_none() && symbol.is_callee && !symbol.is_negated && !follows_dispatch {
            problem = ignores_implementations(snapshot, &symbol.value)?;
        }
        found.extend(problem.map(|problem| problem.at(rule.place(symbol.span.clone()))));
    }
    for filter in vetted.filters.iter().filter(|filter| !filter.value.is_empty()) {
        found.extend(
            selects_nothing(snapshot, filter)?.map(|problem| problem.at(rule.place(filter.span.clone()))),
        );
    }
    found.dedup_by(|a, b| a.message == b.message);
    Ok(found)
}

/// Everything that has a qname, apart from parameters.
struct Names([Arc<Facts>; 4]);

impl Names {
    fn read(snapshot: &Snapshot<'_>) -> Result<Self> {
        let [items, modules, fields, variants] =
            [Label::ITEM, Label::MODULE, Label::FIELD, Label::VARIANT].map(|label| snapshot.nodes(label));
        Ok(Self([items?, modules?, fields?, variants?]))
    }

    fn all(&self) -> impl Iterator<Item = &Node> {
        self.0.iter().flat_map(|table| &table.nodes)
    }
}

/// A node's qname and other paths, and `m::Type::name` for `m::<Type as Trait>::name`.
fn spellings(node: &Node) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let qname = node.str("qname");
    let plain = qname.split_once('<').and_then(|(module, rest)| {
        let (ty, name) = (rest.split_once(" as ")?.0.split('<').next()?, rest.rsplit_once(">::")?.1);
        Some(format!("{module}{ty}::{name}").into())
    });
    std::iter::once(qname).chain(node.list("paths").iter().map(String::as_str)).map(Into::into).chain(plain)
}

fn ends_with(path: &str, suffix: &str) -> bool {
    !suffix.is_empty()
        && path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.', '/']))
}

fn misnamed(snapshot: &Snapshot<'_>, symbol: &Symbol) -> Result<Option<Diagnostic>> {
    let value = symbol.value.as_str();
    let names = Names::read(snapshot)?;
    let is_path_of = |node: &&Node| node.list("paths").iter().any(|path| path == value);
    if symbol.via_paths && names.all().any(|node| is_path_of(&node))
        || names.all().any(|node| node.str("qname") == value)
        || symbol.label.is_none_or(|label| label == Label::PARAM)
            && snapshot.nodes(Label::PARAM)?.nodes.iter().any(|p| p.str("qname") == value)
    {
        return Ok(None);
    }
    let respell = |qname: &str| {
        let message = format!("`{value}` is not the qname of what it names, so it matches nothing");
        Some(
            Diagnostic::new(Severity::Error, "other_spelling", message).with_help(format!("write `{qname}`")),
        )
    };
    let unknown = |severity, place: &str, nearest: Option<&str>| {
        let problem =
            Diagnostic::new(severity, "unknown_symbol", format!("`{value}` names nothing in {place}"));
        Some(problem.with_help(nearest.map(|near| format!("did you mean `{near}`?")).unwrap_or_default()))
    };
    if let Some(node) = names.all().find(|node| spellings(node).any(|path| path == value)) {
        return Ok(respell(node.str("qname")));
    }
    let root = root(value);
    let index = snapshot.path_index(root)?;
    let looked_up = index.as_ref().map_or(Lookup::Unknown, |index| index.lookup(value));
    if let Lookup::Found(entries) = &looked_up {
        let is_right = symbol.via_paths || entries.iter().any(|entry| entry.qname == value);
        return Ok(entries.first().filter(|_| !is_right).and_then(|entry| respell(&entry.qname)));
    }

    let nearest = || {
        let ending = names.all().map(|node| node.str("qname")).find(|qname| ends_with(qname, value));
        let same_name = || {
            names
                .all()
                .map(|node| node.str("qname"))
                .find(|q| self::root(q) == root && last(q) == last(value))
        };
        ending
            .or_else(|| suggest::closest(value, names.all().map(|node| node.str("qname"))))
            .or_else(same_name)
    };
    // In the workspace, a name may be missing only because its source is.
    let script = value.split_once(':').map(|(file, _)| file).filter(|file| tree::is_script(file));
    if let Some(module) = names.0[1].nodes.iter().find(|module| module.str("qname") == script.unwrap_or(root))
    {
        let gaps = snapshot.nodes(Label::GAP)?;
        let may_hide_it = |gap: &Node| {
            gap.str("crate") == module.str("crate") && (gap.flag("is_blocking") || nearest().is_none())
        };
        let severity = if gaps.nodes.iter().any(may_hide_it) { Severity::Warning } else { Severity::Error };
        return Ok(unknown(severity, &format!("`{}`", module.str("qname")), nearest()));
    }
    if let Lookup::Missing { nearest } = &looked_up {
        return Ok(unknown(Severity::Error, &format!("`{root}`"), nearest.as_deref()));
    }
    let roots = &snapshot.manifest.roots;
    let rest = &value[root.len()..];
    let meant = if matches!(root, "core" | "alloc") { "std".to_owned() } else { root.replace('-', "_") };
    Ok(if root.is_empty() {
        respell(rest.trim_start_matches(':'))
    } else if meant != root && roots.contains(&meant) && !rest.is_empty() {
        respell(&format!("{meant}{rest}"))
    } else if roots.contains(root) {
        None
    } else if script.is_some()
        || matches!(root, "crate" | "self" | "super")
        || (root.starts_with(char::is_uppercase) && !value.contains(['/', '.']))
    {
        let has_scripts = names.0[1].nodes.iter().any(|module| tree::is_script(module.str("file")));
        unknown(Severity::Error, "the workspace", nearest()).filter(|_| script.is_none() || has_scripts)
    } else if PRIMITIVES.contains(&value) {
        // A primitive that nothing uses is fine; the bare name of a known item is not.
        None
    } else if !value.contains(':')
        && let Some(known) = names.all().map(|node| node.str("qname")).find(|qname| ends_with(qname, value))
    {
        respell(known)
    } else if let Some(near) = used_lookalike(&names, value) {
        let problem =
            Diagnostic::new(Severity::Warning, "unknown_symbol", format!("nothing here uses `{value}`"));
        Some(problem.with_help(format!("did you mean `{near}`?")))
    } else {
        // A crate that this workspace does not use, which keeps shared rules portable.
        let near = suggest::closest(root, roots.iter().map(String::as_str))
            .filter(|_| root.len() > 4 && !rest.is_empty());
        near.map(|near| {
            let message = format!("this workspace uses no crate `{root}`");
            Diagnostic::new(Severity::Warning, "unknown_crate", message)
                .with_help(format!("did you mean `{near}{rest}`?"))
        })
    })
}

const PRIMITIVES: [&str; 8] = ["str", "char", "bool", "slice", "array", "string", "number", "f64"];

/// The name in a JavaScript package, or the global, that the workspace uses and that `value` nearly spells:
/// with other separators, or with a slip in one segment. Packages are not read, so `value` may still be right.
fn used_lookalike<'a>(names: &'a Names, value: &str) -> Option<&'a str> {
    fn segments(name: &str) -> Vec<&str> {
        let is_implied = |first: &&str| matches!(*first, "globalThis" | "global" | "window" | "node");
        name.split([':', '.']).filter(|segment| !segment.is_empty()).skip_while(is_implied).collect()
    }
    let wanted = segments(value);
    let slips = |qname: &str| {
        let used = segments(qname);
        let differing: Vec<_> = wanted.iter().zip(&used).filter(|(a, b)| a != b).collect();
        let is_near = differing.iter().all(|(a, b)| suggest::closest(a, [**b]).is_some());
        (used.len() == wanted.len() && differing.len() <= 1 && is_near).then_some(differing.len())
    };
    let outside = names.all().filter(|node| node.flag("is_extern") && node.str("language") == "typescript");
    let near = outside.map(|node| node.str("qname")).filter_map(|qname| Some((slips(qname)?, qname)));
    near.min().map(|(_, qname)| qname)
}

fn ignores_implementations(snapshot: &Snapshot<'_>, qname: &str) -> Result<Option<Diagnostic>> {
    let dispatch = snapshot.edges(Layer::Base, EdgeLabel::DISPATCHES_TO)?;
    let named: Vec<_> =
        snapshot.nodes_with(Label::ITEM, "qname", qname, |_| true)?.iter().map(|item| item.id).collect();
    let count = dispatch.edges.iter().filter(|edge| named.contains(&edge.src)).count();
    let message = format!(
        "`{qname}` is a trait's or interface's method, and calls that bind to its {} do not match",
        crate::text::count(count, "implementation")
    );
    let help =
        format!("take them in with `-[:CALLS]->(:Item)<-[:DISPATCHES_TO*0..1]-(:Item {{qname: '{qname}'}})`");
    Ok((count > 0).then(|| Diagnostic::new(Severity::Warning, "trait_method", message).with_help(help)))
}

fn selects_nothing(snapshot: &Snapshot<'_>, filter: &Filter) -> Result<Option<Diagnostic>> {
    let (what, sources): (&str, &[(Label, &str)]) = match (filter.label, filter.attribute.as_str()) {
        (_, "crate") | (Some(Label::CRATE), "name") => {
            ("crate", &[(Label::CRATE, "name"), (Label::ITEM, "crate")])
        }
        (_, "file") | (Some(Label::FILE), "path") => {
            ("file", &[(Label::FILE, "path"), (Label::CRATE, "file"), (Label::GAP, "file")])
        }
        (Some(Label::CONCEPT), "name") => ("concept", &[(Label::CONCEPT, "name")]),
        (_, "bounded_context") | (Some(Label::CONTEXT), "name") => ("context", &[(Label::CONTEXT, "name")]),
        (_, "module_qpath") => ("module", &[(Label::MODULE, "qname"), (Label::ITEM, "module_qpath")]),
        _ => return Ok(None),
    };
    let mut values = BTreeSet::new();
    for (label, attribute) in sources {
        for node in &snapshot.nodes(*label)?.nodes {
            let value = node.str(attribute);
            if !values.contains(value) {
                if filter.matches(value) {
                    return Ok(None);
                }
                values.insert(value.to_owned());
            }
        }
    }
    let crates = snapshot.nodes(Label::CRATE)?;
    let own: Vec<&str> =
        crates.nodes.iter().filter(|c| !c.flag("is_extern")).map(|c| c.str("name")).collect();
    let mut help = suggest::did_you_mean(&filter.value, values.iter().map(String::as_str));
    if help.is_empty() && what == "crate" {
        let more = if own.len() > CANDIDATES { ", …" } else { "" };
        help = format!("the workspace's crates are {}{more}", own[..own.len().min(CANDIDATES)].join(", "));
    }
    let problem =
        Diagnostic::new(Severity::Warning, "empty_filter", format!("`{}` matches no {what}", filter.value));
    Ok(Some(problem.with_help(help)))
}
