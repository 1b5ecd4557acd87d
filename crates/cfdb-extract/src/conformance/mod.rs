//! What every extractor must do, as checks for its own tests to run on a sample workspace.
//!
//! ```ignore
//! let suite = Suite { extract: cfdb_go::extract_shards, sample: Sample::parse(SAMPLE) };
//! suite.check_fresh();
//! suite.check_incremental(&[Edit::Replace("clock/now.go", "func Now", "func Today")], 0..4);
//! ```
//!
//! Each check panics with what it found.

mod edits;
mod run;
mod sample;

use std::collections::BTreeSet;
use std::ops::Range;

use cfdb_core::extract::{Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_core::{Facts, Label, Layer, Node, Result, key, schema};

pub use self::edits::Edit;
use self::run::{Checkout, Outcome, assert_same};
pub use self::sample::Sample;
use crate::accounting::leftovers;

/// How many edits follow one another under one seed.
const EDITS_PER_SEED: usize = 12;

pub type Extractor = fn(&Request<'_>, &ShardStore) -> Result<Sharded>;

pub struct Suite {
    pub extract: Extractor,
    /// It should hold a fact of each layer, and uses that cross files.
    pub sample: Sample,
}

impl Suite {
    /// Runs all the checks that need no cache.
    pub fn check_fresh(&self) {
        let checkout = self.checkout();
        let all = checkout.fresh(&Layer::FROM_SOURCE).expect("the sample can be extracted");
        check_graph(&all);
        self.check_accounting(&all.facts);
        check_layers(&checkout, &all);
        self.check_threads_and_folders(&all);
        self.check_moved_lines(&all.facts);
    }

    /// Checks that facts from a cache equal fresh ones: after each of `edits` and after its undoing, and
    /// then, for each seed, over a series of those edits, edits of random lines and damage to the cache.
    pub fn check_incremental(&self, edits: &[Edit<'_>], seeds: Range<u64>) {
        let mut checkout = self.checkout();
        let original = checkout.fresh(&Layer::FROM_SOURCE);
        assert_same(&checkout.cached(&Layer::FROM_SOURCE), &original, "with an empty cache");
        for edit in edits {
            let mut edited = self.sample.clone();
            assert!(edit.apply(&mut edited), "{edit:?} changes nothing");
            checkout.switch_to(&edited);
            let fresh = checkout.fresh(&Layer::FROM_SOURCE);
            assert_same(&checkout.cached(&Layer::FROM_SOURCE), &fresh, &format!("after {edit:?}"));
            checkout.switch_to(&self.sample);
            assert_same(&checkout.cached(&Layer::FROM_SOURCE), &original, &format!("after undoing {edit:?}"));
        }
        let sources = original.map(|outcome| source_paths(&outcome.facts)).unwrap_or_default();
        for seed in seeds {
            let (mut random, mut sample) = (fastrand::Rng::with_seed(seed), self.sample.clone());
            for step in 0..EDITS_PER_SEED {
                let done = match random.u8(..8) {
                    0 => checkout.damage_cache(&mut random),
                    1..4 if !edits.is_empty() => {
                        edits[random.usize(..edits.len())].toggle(&mut sample, &self.sample)
                    }
                    _ => edits::edit_a_line(&mut sample, &sources, &mut random),
                };
                checkout.switch_to(&sample);
                let is_all = random.bool();
                let layers: Vec<Layer> =
                    Layer::FROM_SOURCE.into_iter().filter(|_| is_all || random.bool()).collect();
                let context = format!("in {layers:?}, at step {step} of seed {seed}: {done}");
                assert_same(&checkout.cached(&layers), &checkout.fresh(&layers), &context);
            }
        }
    }

    fn checkout(&self) -> Checkout {
        Checkout::new(self.extract, "workspace", &self.sample)
    }

    fn check_accounting(&self, facts: &Facts) {
        let left = leftovers(facts, self.sample.inside());
        let left: Vec<String> = left.iter().map(|it| format!("{} {}", it.place, it.name)).collect();
        assert!(left.is_empty(), "no fact accounts for {left:#?}");
    }

    fn check_threads_and_folders(&self, all: &Outcome) {
        for (threads, folder) in [(1, "workspace"), (5, "a deeper/folder")] {
            let checkout = Checkout::new(self.extract, folder, &self.sample);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
            let outcome = pool.install(|| checkout.fresh(&Layer::FROM_SOURCE));
            assert_same(&outcome, &Ok(all.clone()), &format!("with {threads} threads in `{folder}`"));
        }
    }

    fn check_moved_lines(&self, facts: &Facts) {
        let mut moved = self.sample.clone();
        for (path, lines) in source_paths(facts).iter().zip((1..4).cycle()) {
            if let Some(text) = moved.files.get_mut(path).filter(|text| !text.starts_with("#!/")) {
                text.insert_str(0, &"\n".repeat(lines));
            }
        }
        let moved = Checkout::new(self.extract, "workspace", &moved).fresh(&Layer::FROM_SOURCE);
        let moved = moved.expect("blank lines break nothing").facts;
        run::assert_same_facts(
            &without_positions(moved),
            &without_positions(facts.clone()),
            "after lines moved",
        );
    }
}

/// Facts without the attributes that change when code merely moves.
pub fn without_positions(mut facts: Facts) -> Facts {
    for node in &mut facts.nodes {
        let kind = schema::table().node(node.label);
        node.props
            .retain(|name, _| !kind.and_then(|kind| kind.attribute(name)).is_some_and(|it| it.is_positional));
    }
    facts
}

/// The facts keep to the schema, no edge lacks an end, and each id is one whole node's.
fn check_graph(all: &Outcome) {
    assert_eq!(all.facts.violations(), [""; 0]);
    let mut whole = BTreeSet::new();
    for node in all.in_shards.iter().chain(&all.in_rest).filter(|node| is_whole(node)) {
        assert!(whole.insert(node.id), "two nodes share an id: {node:?}");
    }
    for node in &all.facts.nodes {
        assert!(whole.contains(&node.id), "a patch has no node: {node:?}");
    }
    for node in all.in_shards.iter().filter(|node| is_whole(node)) {
        assert!(![Label::FILE, Label::CRATE, Label::GAP].contains(&node.label), "{node:?} is in a shard");
    }
}

/// Each layer asked for alone has the facts that it has among all, and the base has the same shards.
fn check_layers(checkout: &Checkout, all: &Outcome) {
    let split = all.facts.clone().into_layers().expect("the facts keep to the schema");
    for layer in Layer::FROM_SOURCE {
        let mut alone = checkout.fresh(&[layer]).expect("the sample can be extracted");
        assert_eq!(alone.base_shards, all.base_shards, "the base shards differ with only {layer:?}");
        // An edge may start in a layer that was not asked for, as one from an argument to a literal does.
        alone.facts.nodes.extend(all.facts.nodes.iter().map(|node| Node::patch(node.label, node.id)));
        alone.facts.canonicalize();
        let alone = alone.facts.into_layers().expect("the facts keep to the schema");
        for part in [Layer::Base, layer] {
            let [alone, among_all] = [&alone, &split].map(|layers| {
                let mut facts = layers.get(&part).cloned().unwrap_or_default();
                facts.canonicalize();
                facts
            });
            run::assert_same_facts(&alone, &among_all, &format!("in {part:?}, with only {layer:?}"));
        }
    }
}

/// Whether a node is more than a patch.
fn is_whole(node: &Node) -> bool {
    Node::new(node.label, node.id).props.iter().all(|(name, _)| node.props.get(name).is_some())
}

fn source_paths(facts: &Facts) -> Vec<String> {
    facts.nodes_of(Label::FILE).map(|file| file.get(key::PATH).to_owned()).collect()
}
