//! The tests that choose a class. The first that holds decides.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, key};

use super::Instance;
use crate::ClassifySettings;
use crate::graph::{At, Graph};
use crate::words::{distinct, overlap, sorted};

const DAY: i64 = 86_400;

const MIGRATION_WORDS: &[&str] = &["migrat", "legacy", "deprecat", "supersede", "replace"];

/// The items of one finding.
pub(super) struct Sides<'a> {
    pub graph: &'a Graph<'a>,
    pub items: &'a [At],
    pub settings: &'a ClassifySettings,
    /// Nothing reaches any of them, in a workspace where that can be told.
    pub is_dead: bool,
}

pub(super) struct Cause {
    pub class: &'static str,
    pub confidence: f64,
    pub evidence: Vec<String>,
}

impl Cause {
    fn new(class: &'static str, confidence: f64, evidence: impl Into<String>) -> Self {
        Self { class, confidence, evidence: vec![evidence.into()] }
    }
}

impl<'a> Sides<'a> {
    pub fn cause(&self, instance: &Instance) -> Cause {
        let unwired = |why| Cause::new("unwired", 0.9, why);
        match instance.kind.as_str() {
            "drop" => unwired("the input is accepted and has no effect"),
            "BYPASS_DEAD" => unwired("no entry point reaches the caller"),
            "CANONICAL_UNREACHABLE" => unwired("no entry point reaches it"),
            "BYPASS_REACHABLE" => self.marked_as_legacy().unwrap_or_else(|| {
                match self
                    .items
                    .last()
                    .is_some_and(|&caller| self.graph[caller].get(key::REACHABLE_FROM_ENTRY))
                {
                    true => Cause::new("canonical_bypass", 0.95, "an entry point reaches the caller"),
                    false => Cause::new("canonical_bypass", 0.7, "the caller may be live"),
                }
            }),
            kind => None
                .or_else(|| self.homonym(kind))
                .or_else(|| self.marked_as_legacy())
                .or_else(|| self.planned_migration())
                .or_else(|| self.is_dead.then(|| unwired("no entry point reaches any side")))
                .or_else(|| self.rival_of_canonical())
                .or_else(|| self.scattering(kind))
                .unwrap_or_else(|| self.duplicate(instance.pattern)),
        }
    }

    /// The side to keep: a canonical, a published one, one not marked as old, the context's own, the most used.
    pub fn keeper(&self) -> At {
        let graph = self.graph;
        let rank = |&side: &At| {
            let mut contexts = graph.out(side, E::BELONGS_TO);
            (
                graph.out(side, E::CANONICAL_FOR).next().is_some(),
                self.published_crate(side).is_some(),
                self.legacy_mark(side).is_none(),
                contexts
                    .any(|context| graph[context].get(key::CANONICAL_CRATE) == graph[side].get(key::CRATE)),
                graph[side].get(key::REACHABLE_ENTRY_COUNT),
                [E::CALLS, E::TYPE_OF, E::RETURNS]
                    .map(|label| graph.sources(side, label).count())
                    .iter()
                    .sum::<usize>(),
                graph[side].get(key::GIT_LAST_COMMIT_UNIX_TS),
                Reverse(graph.qname(side)),
            )
        };
        self.items.iter().copied().max_by_key(rank).unwrap_or_default()
    }

    pub fn contexts(&self) -> Vec<&'a str> {
        distinct(self.items.iter().map(|&side| self.context(side)).filter(|context| !context.is_empty()))
    }

    pub fn age_delta_days(&self) -> Option<i64> {
        let own = self.items.iter().filter(|&&side| !self.graph[side].get(key::IS_EXTERN));
        let times = sorted(own.map(|&side| self.graph[side].get(key::GIT_LAST_COMMIT_UNIX_TS)));
        Some((times.last()? - times.first().filter(|&&time| time > 0)?) / DAY)
    }

    /// Each side with each document that names it.
    pub fn documents(&self) -> impl Iterator<Item = (At, At)> {
        self.items.iter().flat_map(|&side| self.graph.out(side, E::REFERENCED_BY).map(move |doc| (side, doc)))
    }

    fn homonym(&self, kind: &str) -> Option<Cause> {
        let graph = self.graph;
        let is_unagreed =
            |&(a, b): &(At, At)| self.context(a) != self.context(b) && self.agreement(a, b).is_none();
        let outlines: BTreeMap<At, _> = self.items.iter().map(|&side| (side, self.outline(side))).collect();
        let first = *self.items.first()?;
        // Two sides can differ only if one of them differs from the first.
        let stands_out =
            |side: At| outlines[&side] != outlines[&first] || graph.kind(side) != graph.kind(first);
        self.pairs_with(stands_out).filter(is_unagreed).find_map(|(a, b)| {
            let ((names_a, types_a), (names_b, types_b)) = (&outlines[&a], &outlines[&b]);
            let (names_differ, types_differ) = (names_a != names_b, types_a != types_b);
            let diverges = match kind {
                "same_name" => names_differ || types_differ || graph.kind(a) != graph.kind(b),
                // Other names over the same types are what a renamed copy looks like.
                "similar" => names_differ && types_differ && !graph.is_function(a),
                _ => false,
            };
            let shared = overlap(names_a, names_b);
            let evidence = format!(
                "contexts `{}` and `{}` define it differently: they share {:.0}% of its members' names and {:.0}% of their types",
                self.context(a), self.context(b), shared * 100.0, overlap(types_a, types_b) * 100.0,
            );
            diverges.then(|| Cause::new("context_homonym", 0.95 - 0.4 * shared, evidence))
        })
    }

    fn marked_as_legacy(&self) -> Option<Cause> {
        let mark = self.items.iter().find_map(|&side| self.legacy_mark(side))?;
        Some(Cause::new("unfinished_refactor", 0.9, mark))
    }

    fn planned_migration(&self) -> Option<Cause> {
        let days = self.age_delta_days().filter(|&days| days > self.settings.migration_days.into())?;
        let counts = |&(side, doc): &(At, At)| self.owning_rfc(side).is_empty() || self.owns(doc, side);
        let (side, doc) = self.documents().find(counts)?;
        let (path, qname) = (self.graph[doc].get(key::PATH), self.graph.qname(side));
        let evidence = format!("{path} names `{qname}`, and the sides last changed {days} days apart");
        Some(Cause::new("unfinished_refactor", if self.owns(doc, side) { 0.8 } else { 0.6 }, evidence))
    }

    fn rival_of_canonical(&self) -> Option<Cause> {
        let graph = self.graph;
        let is_canonical = |side: At| graph.out(side, E::CANONICAL_FOR).next().is_some();
        self.pairs_with(is_canonical).flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(canonical, rival)| {
            let is_rival =
                |&concept: &At| !graph.out(rival, E::WITHIN_CANONICAL).any(|other| other == concept);
            let concept = graph.out(canonical, E::CANONICAL_FOR).find(is_rival)?;
            let (canonical, rival, concept) =
                (graph.qname(canonical), graph.qname(rival), graph.name(concept));
            let evidence =
                format!("`{canonical}` is canonical for {concept}, and `{rival}` does the same job");
            Some(Cause::new("canonical_bypass", 0.7, evidence))
        })
    }

    fn scattering(&self, kind: &str) -> Option<Cause> {
        let graph = self.graph;
        let is_helper = |&side: &At| {
            graph.is_function(side) && graph[side].get(key::LOC) <= self.settings.helper_lines.into()
        };
        let is_one_shape =
            distinct(self.items.iter().map(|&side| graph[side].get(key::SHAPE_HASH))).len() == 1;
        let what = match kind {
            "divergent_default" => "a default is written out in several places",
            _ if self.items.iter().all(is_helper) && is_one_shape => "they are short functions of one shape",
            _ => return None,
        };
        if self.documents().next().is_some() {
            return None;
        }
        match self.age_delta_days() {
            None => Some(Cause::new("random_scattering", 0.5, format!("{what}, with no history to compare"))),
            Some(days) => (days < self.settings.copying_days.into()).then(|| {
                Cause::new("random_scattering", 0.8, format!("{what}, last changed {days} days apart"))
            }),
        }
    }

    fn duplicate(&self, pattern: &str) -> Cause {
        let graph = self.graph;
        let documents = distinct(self.documents().map(|(_, doc)| doc));
        let may_agree = |side: At| {
            self.published_crate(side).is_some() || documents.iter().any(|&doc| self.owns(doc, side))
        };
        let agreement = self.pairs_with(may_agree).find_map(|(a, b)| self.agreement(a, b));
        let (confidence, evidence) = match (&self.contexts()[..], agreement) {
            ([context], _) => (0.7, format!("all sides are in context `{context}`")),
            (_, Some(agreement)) => (0.8, agreement),
            _ if pattern == "A" => {
                (0.5, "the contexts define it alike, so it is a candidate for a shared kernel".to_owned())
            }
            _ => (0.5, "the same input is resolved in several contexts".to_owned()),
        };
        let mut cause = Cause::new("duplicated_feature", confidence, evidence);
        let births: Vec<At> = self.items.iter().flat_map(|&side| graph.out(side, E::INTRODUCED_IN)).collect();
        if births.len() > 1 && distinct(&births).len() == births.len() {
            cause.confidence += 0.15;
            cause.evidence.push("their files were added by different commits".to_owned());
        }
        cause
    }

    /// Why two contexts are meant to share a definition, if they are.
    fn agreement(&self, a: At, b: At) -> Option<String> {
        let graph = self.graph;
        let published = [(a, b), (b, a)].into_iter().find_map(|(source, user)| {
            let package = self.published_crate(source)?;
            let context = self.context(user);
            let is_consumer =
                graph[package].get(key::CONSUMERS).iter().any(|name| name == "*" || name == context);
            (is_consumer || graph[package].get(key::OWNING_CONTEXT) == context).then(|| {
                format!("`{}` publishes it as a language for context `{context}`", graph.name(package))
            })
        });
        published.or_else(|| {
            let (_, doc) = self.documents().find(|&(_, doc)| self.owns(doc, a) && self.owns(doc, b))?;
            Some(format!("{} owns it for both contexts", graph[doc].get(key::PATH)))
        })
    }

    /// The sorted names and types of a definition's members, methods or parameters.
    fn outline(&self, item: At) -> (Vec<&'a str>, Vec<&'a str>) {
        let graph = self.graph;
        let mut parts: Vec<At> = graph.members(item).chain(graph.params(item)).collect();
        if parts.is_empty() && graph.kind(item) != "Struct" {
            parts.extend(graph.out(item, E::HAS_METHOD));
        }
        let types = parts
            .iter()
            .chain([&item])
            .flat_map(|&at| ["type_normalized", "return_type"].map(|name| graph.node(at).str(name)));
        (sorted(parts.iter().map(|&part| graph.name(part))), sorted(types.filter(|ty| !ty.is_empty())))
    }

    fn legacy_mark(&self, side: At) -> Option<String> {
        let graph = self.graph;
        if graph[side].get(key::IS_DEPRECATED) {
            return Some(format!("`{}` is deprecated", graph.qname(side)));
        }
        let todos = graph.out(side, E::HAS_COMMENT).filter(|&comment| graph.kind(comment) == "todo");
        let in_docs =
            graph[side].get(key::DOC_TEXT).lines().map(str::trim).filter(|line| line.starts_with("TODO"));
        let mut notes = todos.map(|comment| graph[comment].get(key::TEXT)).chain(in_docs);
        let note =
            notes.find(|note| MIGRATION_WORDS.iter().any(|word| note.to_lowercase().contains(word)))?;
        Some(format!("`{}` has the note \"{note}\"", graph.qname(side)))
    }

    fn owns(&self, doc: At, side: At) -> bool {
        let rfc = self.owning_rfc(side).to_lowercase();
        let names = |text: &str| {
            let text = text.to_lowercase();
            text.match_indices(&rfc)
                .any(|(at, _)| !text[at + rfc.len()..].starts_with(|c: char| c.is_ascii_digit()))
        };
        !rfc.is_empty() && (names(self.graph[doc].get(key::PATH)) || names(self.graph[doc].get(key::TITLE)))
    }

    fn owning_rfc(&self, side: At) -> &'a str {
        self.graph
            .out(side, E::BELONGS_TO)
            .next()
            .map_or("", |context| self.graph.node(context).get(key::OWNING_RFC))
    }

    fn published_crate(&self, side: At) -> Option<At> {
        self.graph.out(side, E::IN_CRATE).find(|&package| self.graph[package].get(key::PUBLISHED_LANGUAGE))
    }

    fn context(&self, side: At) -> &'a str {
        self.graph.node(side).get(key::BOUNDED_CONTEXT)
    }

    /// In order, the pairs of sides of which at least one passes a test. The others cost nothing.
    fn pairs_with(&self, test: impl Fn(At) -> bool) -> impl Iterator<Item = (At, At)> {
        let sides = self.items;
        let passing: Vec<usize> = (0..sides.len()).filter(|&at| test(sides[at])).collect();
        (0..sides.len()).flat_map(move |first| {
            let seconds = match passing.binary_search(&first) {
                Ok(_) => (first + 1..sides.len()).collect(),
                Err(later) => passing[later..].to_vec(),
            };
            seconds.into_iter().map(move |second| (sides[first], sides[second]))
        })
    }
}
