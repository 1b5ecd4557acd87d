//! Matches a query's outline against the worst case, and keeps the unknowns that a match could use.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, Result, key};
use cfdb_store::Vetted;
use cfdb_store::outline::{Known, Pattern, Step, Variable};
use rayon::prelude::*;

use super::candidates::Candidates;
use super::gap_links::{self, End};
use super::knowledge::admits;
use super::narrow::{Domains, Link, Origin, narrow};
use super::region::Region;
use super::stand_ins::{self, StandIns};
use super::suspects::{self, Suspect};
use super::{Cause, Doubt, Supposition, Suspicion, World, follows_uses};
use crate::report::place;

/// The attributes of a use that binding it would change.
const SET_BY_BINDING: [&str; 7] =
    ["callee_resolved", "unbound", "sought", "resolver", "reached", "is_indirect", "receiver_type"];

/// `indexed` are the roots whose path indexes were read for the query.
pub(crate) fn search(world: &World<'_>, vetted: &Vetted, indexed: &BTreeSet<String>) -> Result<Suspicion> {
    let of_pattern = |pattern: &Pattern| {
        let is_about_fit = is_about_fit(vetted, pattern);
        let regions = counted_regions(world, is_about_fit);
        let stand_ins =
            if is_about_fit { StandIns::default() } else { stand_ins::make(world, pattern, indexed)? };
        let surroundings = stand_ins::surroundings(world, &stand_ins.all);
        let search = Search { world, pattern, regions, stand_ins: &stand_ins, surroundings: &surroundings };
        Ok(search.run(!is_about_fit))
    };
    let patterns = searched(world, vetted).into_par_iter().with_max_len(1);
    let mut suspicion = Suspicion::default();
    for part in patterns.map(of_pattern).collect::<Result<Vec<_>>>()? {
        suspicion.settled.extend(part.settled);
        suspicion.uses.extend(part.uses);
    }
    if super::reach::is_asked_for(vetted) {
        suspicion.uses.extend(Some(super::reach::suppositions(world)?).filter(|it| !it.is_empty()));
    }
    Ok(suspicion)
}

/// The patterns of a query that something unknown could match.
pub(super) fn searched<'a>(world: &World<'_>, vetted: &'a Vetted) -> Vec<&'a Pattern> {
    let could_match = |pattern: &&Pattern| {
        let is_about_fit = is_about_fit(vetted, pattern);
        let has_uses = !world.uses.is_empty() || pattern.steps.iter().any(follows_uses);
        pattern.admits(&|_, _| Known::Nothing)
            && (has_uses && !is_about_fit || !counted_regions(world, is_about_fit).is_empty())
    };
    vetted.outline.patterns.iter().filter(could_match).collect()
}

fn counted_regions<'a>(world: &'a World<'_>, is_about_fit: bool) -> Vec<&'a Region> {
    world.regions.iter().filter(|region| !is_about_fit || region.is_broken_source()).collect()
}

/// Whether a query compares calls' arguments with the parameters of whatever they call. Joining a call to a
/// namesake would make up a misfit, so what is not bound is taken to fit.
fn is_about_fit(vetted: &Vetted, pattern: &Pattern) -> bool {
    let reads = |label, names: &[&str]| {
        vetted.needs.nodes.get(&label).is_some_and(|read| names.iter().any(|name| read.contains(*name)))
    };
    let picks_callee =
        |step: &Step| ["qname", "name", "paths"].iter().any(|it| !pattern.tests(step.to, it).is_empty());
    // A node that is returned whole reads every attribute.
    reads(Label::CALL_SITE, &["arg_count"])
        && !reads(Label::CALL_SITE, &["sought"])
        && reads(Label::ITEM, &["param_count", "min_args", "max_args"])
        && !reads(Label::ITEM, &["deprecation_since"])
        && !pattern.steps.iter().filter(|step| step.has(E::CALLS)).any(picks_callee)
}

struct Search<'a> {
    world: &'a World<'a>,
    pattern: &'a Pattern,
    regions: Vec<&'a Region>,
    stand_ins: &'a StandIns,
    /// The packages and modules of the stand-ins.
    surroundings: &'a Facts,
}

impl<'a> Search<'a> {
    fn run(&self, joins_uses: bool) -> Suspicion {
        let mut suspicion = Suspicion::default();
        let (world, steps) = (self.world, &self.pattern.steps);
        let mut nodes = BTreeMap::<Variable, Vec<&Node>>::new();
        let mut admitted =
            |variable| nodes.entry(variable).or_insert_with(|| self.admitted(variable)).clone();
        let mut suspects = Vec::new();
        let mut candidates = Vec::new();
        for step in steps {
            let mut ends = Vec::new();
            if follows_uses(step) {
                ends = admitted(step.to);
                ends.extend(if step.is_undirected { admitted(step.from) } else { Vec::new() });
                // A path may lead through any item of the workspace.
                let between = world
                    .nodes(Label::ITEM)
                    .iter()
                    .filter(|it| step.min_hops.is_some() && !it.get(key::IS_EXTERN));
                ends.extend(between);
                ends.sort_by_key(|node| node.id);
                ends.dedup_by_key(|node| node.id);
            }
            let of_step = Candidates::new(world, step, &ends, self.stand_ins);
            if joins_uses && !ends.is_empty() {
                suspects.extend(suspects::find(world, step, &of_step));
            }
            candidates.push(of_step);
        }
        let seeks_receivers =
            self.pattern.nodes.keys().any(|&it| !self.pattern.tests(it, "receiver_type").is_empty());
        if suspects.is_empty() && self.regions.is_empty() && !seeks_receivers {
            return suspicion;
        }
        self.pattern.nodes.keys().for_each(|&variable| drop(admitted(variable)));

        let mut domains = self.domains(&nodes, &suspects);
        let links = steps.iter().zip(&candidates).map(|(step, it)| self.links(step, &nodes, &suspects, it));
        let mut links: Vec<Vec<Link<'_>>> = links.collect();
        narrow(steps, &mut links, &mut domains);

        let mut gaps = BTreeMap::<Id, BTreeSet<(&str, &str)>>::new();
        let mut kept = BTreeSet::new();
        for link in links.iter().flatten() {
            match link.origin {
                Origin::Suspect(at) => drop(kept.insert(at)),
                Origin::Gap(id, word, qname) => drop(gaps.entry(id).or_default().insert((word, qname))),
                Origin::Given => {}
            }
        }
        for region in &self.regions {
            let names = gaps.remove(&region.node.id);
            let is_row = |(variable, domain): (&Variable, &rustc_hash::FxHashSet<Id>)| {
                domain.contains(&region.node.id)
                    && self.pattern.nodes[variable].iter().any(|it| region.could_be_about(*it))
            };
            if names.is_some() || domains.iter().any(is_row) {
                let names: Vec<_> =
                    names.into_iter().flatten().filter(|(_, qname)| !qname.is_empty()).collect();
                suspicion.settled.extend(region.doubts(&names, world.snapshot));
            }
        }
        let uses: Vec<Supposition> = kept.into_iter().map(|at| self.suppose(&suspects[at])).collect();
        suspicion.settled.extend(self.unknown_receivers(&domains));
        suspicion.uses.extend((!uses.is_empty()).then_some(uses));
        suspicion
    }

    /// The facts and stand-ins that the variable could be, by its own conditions.
    fn admitted(&self, variable: Variable) -> Vec<&'a Node> {
        let labels = &self.pattern.nodes[&variable];
        let made = self.stand_ins.all.iter().map(|it| &it.node).chain(&self.surroundings.nodes);
        let nodes = labels.iter().flat_map(|label| self.world.nodes(*label));
        let nodes = nodes.chain(made.filter(|node| labels.contains(&node.label)));
        if self.pattern.constrains(variable) {
            nodes.filter(|node| self.admits(variable, node)).collect()
        } else {
            nodes.collect()
        }
    }

    fn admits(&self, variable: Variable, node: &Node) -> bool {
        admits(self.pattern, variable, &|attribute| {
            let may_change = || {
                !node.get(key::UNBOUND).is_empty()
                    || node.label == Label::CALL_SITE && !node.get(key::CALLEE_RESOLVED)
            };
            let is_kept = attribute == "receiver_type" && !node.str(attribute).is_empty();
            if SET_BY_BINDING.contains(&attribute) && may_change() && !is_kept {
                Known::Nothing
            } else {
                self.world.knows(node, attribute)
            }
        })
    }

    fn regions_of(&self, variable: Variable) -> Vec<&'a Region> {
        let labels = &self.pattern.nodes[&variable];
        let could_be = |region: &&Region| {
            let is_admitted =
                |&label: &Label| admits(self.pattern, variable, &|attribute| region.knows(label, attribute));
            labels.iter().filter(|label| region.could_hold(**label)).any(is_admitted)
        };
        self.regions.iter().copied().filter(could_be).collect()
    }

    fn domains(&self, nodes: &BTreeMap<Variable, Vec<&Node>>, suspects: &[Suspect<'_>]) -> Domains {
        let domain = |(&variable, nodes): (&Variable, &Vec<&Node>)| {
            let recast = suspects.iter().filter_map(|suspect| suspect.recast.as_ref());
            let recast = recast
                .filter(|it| self.pattern.nodes[&variable].contains(&it.label) && self.admits(variable, it));
            let gaps = self.regions_of(variable).into_iter().map(|region| region.node.id);
            (variable, nodes.iter().copied().chain(recast).map(|node| node.id).chain(gaps).collect())
        };
        nodes.iter().map(domain).collect()
    }

    fn links(
        &self,
        step: &Step,
        nodes: &BTreeMap<Variable, Vec<&'a Node>>,
        suspects: &[Suspect<'_>],
        candidates: &Candidates<'a>,
    ) -> Vec<Link<'a>> {
        let labels = BTreeSet::from_iter(step.pairs.iter().map(|pair| pair.0));
        let given =
            labels.iter().flat_map(|&label| self.world.edges(label).chain(self.surroundings.edges_of(label)));
        let link = |edge: &cfdb_core::Edge, origin| Link { from: edge.src, to: Some(edge.dst), origin };
        let mut links: Vec<Link<'a>> = given.map(|edge| link(edge, Origin::Given)).collect();
        for (at, suspect) in suspects.iter().enumerate() {
            let edges = suspect.edges.iter().filter(|edge| labels.contains(&edge.label));
            links.extend(edges.map(|it| {
                link(it, if super::is_use(it.label) { Origin::Suspect(at) } else { Origin::Given })
            }));
        }
        if !self.regions.is_empty() {
            let end = |variable| match step.min_hops {
                Some(_) => {
                    let items = self.world.nodes(Label::ITEM).iter().chain(nodes[&variable].iter().copied());
                    let regions = self.regions.iter().copied().filter(|region| region.may_declare);
                    let regions = regions.chain(self.regions_of(variable)).collect();
                    End::new(self.world, &items.collect::<Vec<_>>(), regions)
                }
                None => End::new(self.world, &nodes[&variable], self.regions_of(variable)),
            };
            let (from, to) = (end(step.from), end(step.to));
            for (from, to) in [(&from, &to)].into_iter().chain(step.is_undirected.then_some((&to, &from))) {
                if follows_uses(step) {
                    let is_wanted = |region: &Region, name: &String| {
                        let is_open = step.min_hops.is_some()
                            || step.is_undirected
                            || !self.pattern.nodes[&step.to].contains(&Label::ITEM);
                        is_open
                            || admits(self.pattern, step.to, &|attribute| {
                                region.knows_of_named(name, attribute)
                            })
                    };
                    links.extend(gap_links::uses(
                        self.world,
                        &self.regions,
                        from,
                        to,
                        candidates,
                        &is_wanted,
                    ));
                }
                if step.pairs.iter().any(|pair| !super::is_use(pair.0)) {
                    links.extend(gap_links::structure(self.world, step, from, to));
                }
            }
        }
        if step.is_undirected {
            let turned = links.iter().filter_map(|it| Some(Link { from: it.to?, to: Some(it.from), ..*it }));
            links.extend(turned.collect::<Vec<_>>());
        }
        links
    }

    fn suppose(&self, suspect: &Suspect<'_>) -> Supposition {
        let Suspect { source, target, .. } = *suspect;
        let mut facts = Facts { nodes: Vec::from_iter(suspect.recast.clone()), edges: suspect.edges.clone() };
        if suspect.recast.is_none() && suspect.cause != Cause::UnreadDeclaration {
            let mut bound = self.with_receiver(source).and(key::UNBOUND, "").and(key::SOUGHT, "");
            if source.label == Label::CALL_SITE {
                bound = bound.and(key::CALLEE_RESOLVED, true).and(key::IS_INDIRECT, false);
            }
            facts.add(bound);
        }
        if self.stand_ins.all.binary_search_by_key(&target.id, |it| it.node.id).is_ok() {
            facts.add(target.clone());
            facts.edges.extend(self.surroundings.edges.iter().filter(|edge| edge.src == target.id));
            let is_its_package = |node: &&Node| node.get(key::NAME) == target.get(key::CRATE);
            facts.nodes.extend(self.surroundings.nodes.iter().filter(is_its_package).cloned());
        }
        let qname = stand_ins::described(target.get(key::QNAME));
        let owner = suspect.owner.map(|it| (it.get(key::QNAME).to_owned(), place(it)));
        Supposition { doubt: Doubt::about(source, suspect.cause.clone(), &qname), owner, facts }
    }

    /// The method calls whose receiver's type is not known, where the pattern picks calls by that type.
    fn unknown_receivers(&self, domains: &Domains) -> Vec<Doubt> {
        let picks = |(variable, _): &(&Variable, _)| {
            let is_bound_by_edge =
                self.pattern.steps.iter().any(|step| step.from == **variable && follows_uses(step));
            !self.pattern.tests(**variable, "receiver_type").is_empty() && !is_bound_by_edge
        };
        let uses = domains
            .iter()
            .filter(picks)
            .flat_map(|(_, domain)| self.world.uses.iter().filter(|used| domain.contains(&used.node.id)));
        let unknown = uses
            .filter(|it| it.node.get(key::KIND) == "method" && it.node.get(key::RECEIVER_TYPE).is_empty());
        unknown.map(|used| Doubt::about(&used.node, Cause::UnknownReceiver, "")).collect()
    }

    /// A patch that gives a call whose receiver is unknown a type that the pattern looks for.
    fn with_receiver(&self, used: &Node) -> Node {
        let is_unknown = used.label == Label::CALL_SITE && used.get(key::RECEIVER_TYPE).is_empty();
        let fitting = |&variable: &Variable| {
            let examples =
                self.pattern.tests(variable, "receiver_type").into_iter().filter_map(|it| it.example());
            examples.into_iter().find(|ty| {
                admits(self.pattern, variable, &|attribute| match attribute {
                    "receiver_type" => Known::Text(ty),
                    _ if SET_BY_BINDING.contains(&attribute) => Known::Nothing,
                    _ => self.world.knows(used, attribute),
                })
            })
        };
        let wanted = self.pattern.nodes.keys().filter(|_| is_unknown).find_map(fitting);
        wanted
            .into_iter()
            .fold(Node::patch(used.label, used.id), |patch, ty| patch.and(key::RECEIVER_TYPE, ty))
    }
}
