//! Item recall, against rustdoc's JSON.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::accuracy::graph::{Graph, Item, Place, text};
use crate::accuracy::{Measure, Run};
use crate::shell::{self, output};

const FLAGS: &str = "-Z unstable-options --output-format json --document-private-items --cap-lints allow";

pub struct Documented {
    package: String,
    kind: String,
    name: String,
    /// The type of the impl that holds it, if that has a name.
    parent: String,
    is_derived: bool,
    start: Place,
    end: Place,
}

pub fn truth(run: &Run) -> Result<Vec<Documented>> {
    let listed = run.cached("rustdoc", &format!("{FLAGS}{}", shell::rustc_version()?), || {
        let builds = tempfile::tempdir()?;
        let mut doc = super::cargo(run, "doc", builds.path());
        shell::run(doc.arg("--no-deps").env("RUSTDOCFLAGS", FLAGS))?;
        let mut metadata = shell::cargo(&["metadata", "--no-deps", "--format-version=1"]);
        let metadata: Value = output(metadata.current_dir(run.workspace))?.parse()?;
        let mut listed = Vec::new();
        for package in elements(&metadata["packages"]) {
            for target in elements(&package["targets"]).filter(|target| target["doc"] == true) {
                let path =
                    builds.path().join(format!("doc/{}.json", text(&target["name"]).replace('-', "_")));
                let doc = fs::read_to_string(&path).with_context(|| format!("no {}", path.display()))?;
                listed.extend(named_items(&text(&package["name"]), &doc.parse()?));
            }
        }
        Ok(Value::from(listed).to_string())
    })?;
    let place = |item: &Value, end: &str| {
        Place::of(&item["span"]["filename"], &item["span"][end][0], &item["span"][end][1])
    };
    let documented = |item: &Value| Documented {
        package: text(&item["package"]),
        kind: text(&item["kind"]),
        name: text(&item["name"]),
        parent: text(&item["parent"]),
        is_derived: item["is_derived"] == true,
        start: place(item, "begin"),
        end: place(item, "end"),
    };
    Ok(elements(&listed.parse()?).map(documented).collect())
}

/// One measure for each package. No item of cfdb's stands for two of rustdoc's.
pub fn recall(truth: &[Documented], graph: &Graph, prefix: &str, target: f64) -> Vec<Measure> {
    let mut unclaimed = BTreeMap::<_, Vec<&Item>>::new();
    for item in graph.items.iter().filter(|item| !item.is_extern && !item.is_test) {
        unclaimed.entry((&item.package, &item.kind, &item.name)).or_default().push(item);
    }
    let is_inside = |wanted: &Documented, item: &Item| wanted.start <= item.place && item.place <= wanted.end;
    // rustdoc and cfdb may each place a macro's output at its invocation or in its body.
    let is_same_output = |wanted: &Documented, item: &Item| {
        let subject = item.qname.split(" as ").next().unwrap_or_default();
        let mut words = subject.split(|c: char| !c.is_alphanumeric() && c != '_');
        !item.expanded_from.is_empty()
            && (wanted.parent.is_empty() || words.any(|word| word == wanted.parent))
    };
    let mut missing: Vec<&Documented> = truth.iter().collect();
    // Those with a named type fit fewer items, and so choose first.
    missing.sort_by_key(|wanted| wanted.parent.is_empty());
    let both = |wanted: &Documented, item: &Item| is_inside(wanted, item) && is_same_output(wanted, item);
    for is_match in [&both as &dyn Fn(&Documented, &Item) -> bool, &is_inside, &is_same_output] {
        missing.retain(|wanted| {
            let candidates = unclaimed.entry((&wanted.package, &wanted.kind, &wanted.name)).or_default();
            let found = candidates.iter().position(|item| is_match(wanted, item));
            found.map(|at| candidates.remove(at)).is_none()
        });
    }

    let mut measures = BTreeMap::new();
    for wanted in truth {
        let new = || Measure::new(format!("{prefix}items of {}", wanted.package), Some(target));
        let measure = measures.entry(&wanted.package).or_insert_with(new);
        if missing.iter().any(|missed| std::ptr::eq(*missed, wanted)) {
            let kind = format!("{}{}", wanted.kind, if wanted.is_derived { ", derived" } else { "" });
            measure.miss(kind, format!("{}  {} {}", wanted.start, wanted.parent, wanted.name));
        } else {
            measure.hits += 1;
        }
    }
    measures.into_values().collect()
}

/// The crate's own named items. Those of blanket impls, which rustdoc repeats for every type, count once.
fn named_items(package: &str, doc: &Value) -> Vec<Value> {
    let index = doc["index"].as_object().into_iter().flatten();
    let own = || index.clone().map(|(_, item)| item).filter(|item| item["crate_id"] == 0);
    let mut holders = BTreeMap::new();
    for holder in own() {
        let is_copy = !holder["inner"]["impl"]["blanket_impl"].is_null();
        let members =
            elements(&holder["inner"]["impl"]["items"]).chain(elements(&holder["inner"]["trait"]["items"]));
        holders.extend(members.filter(|_| !is_copy).map(|id| (id.as_u64(), holder)));
    }
    let copied: Vec<&Value> = own()
        .filter(|holder| !holder["inner"]["impl"]["blanket_impl"].is_null())
        .flat_map(|holder| elements(&holder["inner"]["impl"]["items"]))
        .collect();
    let mut listed = Vec::new();
    for item in own() {
        let holder = holders.get(&item["id"].as_u64()).copied();
        let kind = match item["inner"].as_object().and_then(|inner| inner.keys().next()).map(String::as_str) {
            Some("function") if holder.is_some() || copied.contains(&&item["id"]) => "Method",
            Some("function") => "Fn",
            Some("struct") => "Struct",
            Some("enum") => "Enum",
            Some("union") => "Union",
            Some("trait") => "Trait",
            Some("type_alias" | "assoc_type") => "TypeAlias",
            Some("constant" | "assoc_const") => "Const",
            Some("static") => "Static",
            Some("macro") => "Macro",
            _ => continue,
        };
        let holder = holder.unwrap_or(&Value::Null);
        let parent = text(&holder["inner"]["impl"]["for"]["resolved_path"]["path"]);
        listed.push(json!({
            "package": package,
            "kind": kind,
            "name": item["name"],
            "parent": parent.rsplit("::").next(),
            "is_derived": elements(&holder["attrs"]).any(|attribute| attribute == "automatically_derived"),
            "span": item["span"],
        }));
    }
    listed.retain(|item| item["name"] != "_");
    listed.sort_by_cached_key(|item| (text(&item["span"]["filename"]), item["span"]["begin"][0].as_u64()));
    listed
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
