//! Recall and precision of calls, against `cfdb-hir`'s own output.
//!
//! A call is its place, the item that makes it and its callee. The comparison shares no code with
//! the merge behind `--hir`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Source;
use crate::accuracy::graph::{Graph, Item, Place, Site};
use crate::accuracy::{Measure, Run};
use crate::shell::{self, output};

pub fn truth(run: &Run) -> Result<Graph> {
    let mut key = shell::rustc_version()?;
    append_files(&shell::root().join("crates/cfdb-hir/src"), &mut key)?;
    key += &fs::read_to_string(shell::root().join("crates/cfdb-hir/Cargo.toml"))?;
    Graph::parse(&run.cached("cfdb-hir", &key, || {
        let helper = run.product.helper()?;
        let builds = run.folder()?.join("builds");
        let mut command = Command::new(&helper.binary);
        command.args(["--features", "all", "--workspace"]).arg(run.workspace).arg("--build-dir").arg(builds);
        output(helper.offer(&mut command))
    })?)
}

pub fn compare(truth: &Graph, found: &Graph, source: &Source) -> Vec<Measure> {
    let pair = Pair::new(truth, found, source);
    let mut by_path = Measure::new("path calls to workspace functions", Some(99.0));
    let mut all = Measure::new("all calls to workspace functions", Some(85.0));
    let mut outside_tests = Measure::new("the same, outside tests", Some(80.0));
    for (site, callee) in pair.true_calls().filter(|(_, callee)| !callee.is_extern) {
        let miss = pair.miss(site, callee);
        let measures =
            [(&mut all, true), (&mut by_path, site.kind != "method"), (&mut outside_tests, !site.is_test)];
        for (measure, _) in measures.into_iter().filter(|(_, applies)| *applies) {
            count(measure, miss.clone());
        }
    }
    let mut external = Measure::new("calls to dependencies and std", None);
    for (site, callee) in pair.true_calls().filter(|(_, callee)| callee.is_extern) {
        count(&mut external, pair.miss(site, callee));
    }
    vec![by_path, all, outside_tests, external, pair.precision()]
}

/// Everything that the helper binds must still be there after the merge.
pub fn kept_by_merge(truth: &Graph, merged: &Graph, source: &Source) -> Measure {
    let pair = Pair::new(truth, merged, source);
    let mut measure = Measure::new("--hir: all calls", None);
    for (site, callee) in pair.true_calls() {
        count(&mut measure, pair.miss(site, callee));
    }
    measure
}

fn count(measure: &mut Measure, miss: Option<(String, String)>) {
    match miss {
        Some((kind, what)) => measure.miss(kind, what),
        None => measure.hits += 1,
    }
}

struct Pair<'a> {
    truth: &'a Graph,
    found: &'a Graph,
    source: &'a Source,
    /// Where several items have their name, as the expansions of one macro do.
    shared: BTreeSet<&'a Place>,
}

/// What makes two items the same: their place, with the qname where that is not enough.
type Key<'a> = (&'a Place, &'a str);

impl<'a> Pair<'a> {
    fn new(truth: &'a Graph, found: &'a Graph, source: &'a Source) -> Self {
        let mut counts = BTreeMap::<_, u32>::new();
        for item in truth.items.iter().filter(|item| item.kind != "Impl") {
            *counts.entry(&item.place).or_default() += 1;
        }
        let shared = counts.into_iter().filter(|(_, count)| *count > 1).map(|(place, _)| place).collect();
        Self { truth, found, source, shared }
    }

    fn key(&self, item: &'a Item) -> Key<'a> {
        let is_enough = !item.is_extern && !self.shared.contains(&item.place);
        (&item.place, if is_enough { "" } else { &item.qname })
    }

    fn owner(&self, graph: &'a Graph, site: &Site) -> Option<Key<'a>> {
        site.owner.map(|owner| self.key(&graph.items[owner]))
    }

    fn callees(&self, graph: &'a Graph, site: &'a Site) -> impl Iterator<Item = Key<'a>> {
        site.callees.iter().map(|&callee| self.key(&graph.items[callee]))
    }

    /// The sites of `graph` that have the place and the owner of a site of `other`.
    fn counterparts(&self, graph: &'a Graph, other: &'a Graph, site: &Site) -> Vec<&'a Site> {
        let here = graph.sites_between(&site.place, &site.place).iter();
        let owner = self.owner(other, site);
        here.filter(|found| found.name == site.name && self.owner(graph, found) == owner).collect()
    }

    fn true_calls(&self) -> impl Iterator<Item = (&'a Site, &'a Item)> {
        let mut seen = BTreeSet::new();
        let sites = self.truth.sites.iter().filter(|site| site.kind != "macro");
        let calls = sites.filter_map(|site| Some((site, &self.truth.items[*site.callees.first()?])));
        calls.filter(move |(site, callee)| {
            seen.insert((&site.place, self.owner(self.truth, site), self.key(callee)))
        })
    }

    /// The kind and the description of a miss; `None` if the call is found.
    fn miss(&self, site: &'a Site, callee: &'a Item) -> Option<(String, String)> {
        let sites = self.counterparts(self.found, self.truth, site);
        if sites.iter().any(|found| self.callees(self.found, found).any(|key| key == self.key(callee))) {
            return None;
        }
        let mut what = format!("{}  → {}", self.source.quote(&site.place), callee.qname);
        let kind = match sites.iter().find(|found| found.callees.is_empty()).or(sites.first()) {
            None => self.why_absent(site).to_owned(),
            Some(found) if !found.callees.is_empty() => {
                what += &format!(", not {}", self.found.callee_names(found));
                self.why_wrong(found, Some(callee)).to_owned()
            }
            Some(_) if site.kind == "method" => {
                what += &format!(" on {}", site.receiver_type);
                format!("unresolved method on {}", self.source.receiver(&site.place))
            }
            Some(_) if callee.declaration.is_some() => {
                "unresolved path to a trait impl's function".to_owned()
            }
            Some(_) => "unresolved path".to_owned(),
        };
        Some((kind, what))
    }

    fn why_absent(&self, site: &Site) -> &'static str {
        if !self.source.around(&site.place).1.trim_start_matches("r#").starts_with(&site.name) {
            "no site: made by a proc macro or a dependency's macro"
        } else if !self.found.sites_between(&site.place, &site.place).is_empty() {
            "no site: that place has sites only of other items"
        } else if !site.expanded_from.is_empty() {
            "no site: in the body of a workspace macro"
        } else if site.kind == "fn_ptr" {
            "no site: a function passed as a value"
        } else {
            "no site"
        }
    }

    fn why_wrong(&self, found: &'a Site, callee: Option<&'a Item>) -> &'static str {
        let Some(callee) = callee else { return "bound, but it calls a local value" };
        let declared = callee.declaration.map(|at| self.key(&self.truth.items[at]));
        let bound = &self.found.items[found.callees[0]];
        let implemented = bound.declaration.map(|at| self.key(&self.found.items[at]));
        if declared == Some(self.key(bound)) {
            "bound to the trait's method, where the impl is known"
        } else if implemented == Some(self.key(callee)) {
            "bound to an impl, where only the trait is known"
        } else if declared.is_some() && declared == implemented {
            "bound to another impl of the trait"
        } else if callee.is_extern && bound.is_extern {
            "bound to another external function"
        } else {
            "bound to another function"
        }
    }

    /// Over the bound sites that rust-analyzer has an answer for. A site with one callee for each
    /// `cfg` alternative is right if the enabled one is.
    fn precision(&self) -> Measure {
        let mut measure = Measure::new("precision of bound calls", Some(99.5));
        let mut seen = BTreeSet::new();
        for site in self.found.sites.iter().filter(|site| site.kind != "macro" && !site.callees.is_empty()) {
            let mut answers = self.counterparts(self.truth, self.found, site);
            answers.retain(|answer| answer.is_indirect || !answer.callees.is_empty());
            let bound: Vec<Key> = self.callees(self.found, site).collect();
            let is_right =
                answers.iter().flat_map(|a| self.callees(self.truth, a)).any(|key| bound.contains(&key));
            let Some(answer) = answers.first() else { continue };
            if !seen.insert((&site.place, self.owner(self.found, site), bound)) {
                continue;
            }
            let miss = (!is_right).then(|| {
                let callee = answer.callees.first().map(|&at| &self.truth.items[at]);
                let (right, wrong) = (self.truth.callee_names(answer), self.found.callee_names(site));
                let what = format!("{}  → {right}, not {wrong}", self.source.quote(&site.place));
                (self.why_wrong(site, callee).to_owned(), what)
            });
            count(&mut measure, miss);
        }
        measure
    }
}

fn append_files(folder: &Path, text: &mut String) -> Result<()> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
    for path in paths {
        if path.is_dir() {
            append_files(&path, text)?;
        } else {
            *text += &fs::read_to_string(path)?;
        }
    }
    Ok(())
}
