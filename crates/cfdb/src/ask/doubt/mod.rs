//! What the facts do not know, and whether any of it could be a row.
//!
//! Two things are unknown: the target of an unbound use, and the content of a gap. Each is joined to all
//! that it could be, and the query's outline is matched against that graph. What no match needs is no doubt.
//! For unbound uses the query itself then runs on the same graph, which settles what the outline leaves out.

mod candidates;
mod confirm;
mod focus;
mod gap_links;
mod holders;
mod imports;
mod indexed;
mod knowledge;
mod libraries;
mod mentions;
mod narrow;
mod packages;
mod reach;
mod region;
mod scope;
mod search;
mod stand_ins;
mod suspects;
mod unbound;
mod use_graph;
mod words;
mod world;

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Place};
use cfdb_store::Vetted;
use cfdb_store::outline::Step;

pub(crate) use self::confirm::{Case, confirm};
pub(crate) use self::indexed::lacking_in_index;
pub(crate) use self::knowledge::has_empty_scope;
pub(crate) use self::libraries::{guess_roots, roots_to_index};
pub(crate) use self::mentions::of_answer;
pub(crate) use self::search::search;
pub(crate) use self::world::World;

/// The edges that a name makes once it is bound.
const USE_EDGES: [EdgeLabel; 5] =
    [EdgeLabel::CALLS, EdgeLabel::USES, EdgeLabel::REFERS_TO, EdgeLabel::IMPORTS, EdgeLabel::IMPORTED_FROM];

/// Those that the name of a type makes in a declaration.
const TYPE_EDGES: [EdgeLabel; 5] = [
    EdgeLabel::TYPE_OF,
    EdgeLabel::RETURNS,
    EdgeLabel::IMPLEMENTS,
    EdgeLabel::IMPLEMENTS_FOR,
    EdgeLabel::SUPERTRAIT,
];

/// One place where a row could hide.
#[derive(Debug, Clone)]
pub(crate) struct Doubt {
    pub place: Place,
    pub cause: Cause,
    /// The qname of something that could be used there; empty if the doubt is not about one thing.
    pub target: String,
    /// Stays the same while the code does, wherever that moves.
    pub key: Id,
    /// Where the rows that it could give stand, if that is known. It is accepted if all of these are.
    pub rows: Vec<Place>,
    /// Which rows those are, wherever they stand.
    pub row_keys: Arc<BTreeSet<Id>>,
    /// The lines of its file at which a comment accepts its whole gap.
    pub gap_lines: std::ops::Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cause {
    UnboundCall,
    UnboundName,
    /// A call's receiver is of a type that the query may be looking for.
    UnknownReceiver,
    /// The use is bound to an outside item whose declaration was not read.
    UnreadDeclaration,
    /// The author's code, with the gap's message.
    Unread(String),
    /// Code that a build writes, with the gap's message.
    Generated(String),
}

/// What could be rows of one query.
#[derive(Default)]
pub(crate) struct Suspicion {
    /// These stand without a run of the query.
    pub settled: Vec<Doubt>,
    /// For each pattern of the query, the uses that it could match.
    pub uses: Vec<Vec<Supposition>>,
}

/// An unbound use, and the facts that there would be if it were of something that a query looks for.
pub(crate) struct Supposition {
    pub doubt: Doubt,
    /// The qname and the place of the item around it.
    owner: Option<(String, Place)>,
    facts: Facts,
}

impl Doubt {
    /// About one use.
    fn about(used: &Node, cause: Cause, target: &str) -> Self {
        let (place, key) = (crate::report::place(used), used.id.child(&[target]));
        Self {
            place,
            cause,
            target: target.to_owned(),
            key,
            rows: Vec::new(),
            row_keys: Arc::default(),
            gap_lines: 0..0,
        }
    }
}

impl Cause {
    fn of_unbound(used: &Node) -> Self {
        if used.label == Label::CALL_SITE { Self::UnboundCall } else { Self::UnboundName }
    }
}

/// The layers, beyond those that a query reads, that hold the unbound uses which could matter to it.
pub(crate) fn layers(vetted: &Vetted, has_function_members: bool) -> Option<Layer> {
    let reads_references = |pattern: &cfdb_store::outline::Pattern, step: &Step| {
        // A primitive's name is never unbound.
        let qnames = pattern.tests(step.to, "qname");
        let is_primitive = |test: &&cfdb_store::outline::TextTest| {
            test.op == cfdb_store::FilterOp::Equals && test.value.chars().all(char::is_alphanumeric)
        };
        let names_types = TYPE_EDGES.iter().any(|label| step.has(*label))
            && (qnames.is_empty() || !qnames.iter().all(is_primitive));
        names_types || step.has(EdgeLabel::REFERS_TO) || step.has(EdgeLabel::CALLS) && has_function_members
    };
    let mut patterns = vetted.outline.patterns.iter();
    let is_needed = patterns.any(|pattern| pattern.steps.iter().any(|step| reads_references(pattern, step)));
    (is_needed || reach::is_asked_for(vetted)).then_some(Layer::References)
}

fn is_use(label: EdgeLabel) -> bool {
    USE_EDGES.contains(&label) || TYPE_EDGES.contains(&label)
}

fn follows_uses(step: &Step) -> bool {
    step.pairs.iter().any(|pair| is_use(pair.0))
}
