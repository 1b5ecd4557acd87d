//! Runs an extractor on a sample on disk, and compares what it gives.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::shard::{ShardId, ShardStore};
use cfdb_core::{Facts, Id, Layer, Node, Sources, key};
use fastrand::Rng;
use tempfile::TempDir;

use super::{Extractor, Sample};

/// How many differences a failure lists.
const MAX_SHOWN: usize = 10;

/// A sample on disk, with a cache beside it.
pub(super) struct Checkout {
    extract: Extractor,
    sample: Sample,
    root: Utf8PathBuf,
    cache: Utf8PathBuf,
    _folder: TempDir,
}

#[derive(Clone)]
pub(super) struct Outcome {
    /// Merged and sorted.
    pub facts: Facts,
    pub base_shards: Vec<ShardId>,
    /// The nodes before they were merged.
    pub in_shards: Vec<Node>,
    pub in_rest: Vec<Node>,
    warnings: String,
}

/// An outcome, or the message of an error.
type Attempt = Result<Outcome, String>;

impl Checkout {
    pub fn new(extract: Extractor, name: &str, sample: &Sample) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let outer = Utf8Path::from_path(folder.path()).expect("the temporary folder's path is UTF-8");
        let (root, cache) = (outer.join(name), outer.join("cache"));
        let mut checkout = Self { extract, sample: Sample::default(), root, cache, _folder: folder };
        fs::create_dir_all(&checkout.root).expect("the temporary folder can be written");
        checkout.switch_to(sample);
        checkout
    }

    pub fn switch_to(&mut self, sample: &Sample) {
        for path in self.sample.files.keys().filter(|path| !sample.files.contains_key(*path)) {
            fs::remove_file(self.root.join(path)).expect("a sample's file can be deleted");
        }
        for (path, text) in
            sample.files.iter().filter(|(path, text)| self.sample.files.get(*path) != Some(text))
        {
            let path = self.root.join(path);
            let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, text));
            written.expect("a sample's file can be written");
        }
        self.sample = sample.clone();
    }

    pub fn fresh(&self, layers: &[Layer]) -> Attempt {
        self.run(layers, None)
    }

    pub fn cached(&self, layers: &[Layer]) -> Attempt {
        self.run(layers, Some(&self.cache))
    }

    /// Deletes or alters about a quarter of the files in the cache.
    pub fn damage_cache(&self, random: &mut Rng) -> String {
        let (mut folders, mut files) = (vec![self.cache.clone()], BTreeSet::new());
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path())
            {
                if path.is_dir() { folders.push(path) } else { files.extend([path]) }
            }
        }
        // A fork leaves the later edits the same, however many files there are.
        let mut random = random.fork();
        for path in files {
            let mut bytes = fs::read(&path).expect("the cache can be read");
            let damaged = match random.u8(..8) {
                0 => fs::remove_file(path),
                1 if !bytes.is_empty() => {
                    let at = random.usize(..bytes.len());
                    bytes[at] ^= 1;
                    fs::write(path, bytes)
                }
                _ => Ok(()),
            };
            damaged.expect("the cache can be written");
        }
        "the cache was damaged".to_owned()
    }

    fn run(&self, layers: &[Layer], cache: Option<&Utf8Path>) -> Attempt {
        let found = self.sample.inside().map(|(path, _)| path.to_owned()).collect();
        let request = Request {
            sources: &Sources::new(self.root.clone(), found),
            layers: &layers.iter().copied().chain([Layer::Base]).collect(),
            path_roots: Some(&BTreeSet::new()),
            offline: true,
            shared_cache: None,
            workspace_cache: cache,
            progress: &|_| {},
        };
        let store = ShardStore::new(cache.map(|cache| cache.join("shards")));
        let Sharded { files, rest } = (self.extract)(&request, &store).map_err(|error| error.to_string())?;
        let mut facts = Facts::default();
        files.iter().for_each(|file| facts.append(store.unpack(file).expect("the store has every shard")));
        let (in_shards, in_rest) = (facts.nodes.clone(), rest.facts.nodes.clone());
        facts.append(rest.facts);
        facts.canonicalize();
        let base_shards = files.iter().filter_map(|file| file.0.get(&Layer::Base).copied()).collect();
        Ok(Outcome { facts, base_shards, in_shards, in_rest, warnings: format!("{:?}", rest.warnings) })
    }
}

#[track_caller]
pub(super) fn assert_same(found: &Attempt, expected: &Attempt, context: &str) {
    match (found, expected) {
        (Ok(found), Ok(expected)) => {
            assert_same_facts(&found.facts, &expected.facts, context);
            assert_eq!(found.base_shards, expected.base_shards, "the base shards differ {context}");
            assert_eq!(found.warnings, expected.warnings, "the warnings differ {context}");
        }
        _ => assert_eq!(found.as_ref().err(), expected.as_ref().err(), "the errors differ {context}"),
    }
}

#[track_caller]
pub(super) fn assert_same_facts(found: &Facts, expected: &Facts, context: &str) {
    if found == expected {
        return;
    }
    let (found, expected) = (lines(found), lines(expected));
    let extra = found.difference(&expected).take(MAX_SHOWN).map(|line| format!("+ {line}"));
    let missing = expected.difference(&found).take(MAX_SHOWN).map(|line| format!("- {line}"));
    panic!("the facts differ {context}\n{}", extra.chain(missing).collect::<Vec<_>>().join("\n"));
}

fn lines(facts: &Facts) -> BTreeSet<String> {
    let nodes = facts.by_id();
    let name = |id: Id| match nodes.get(&id) {
        Some(node) => format!("{} {}:{} {id}", node.label, node.get(key::FILE), node.get(key::LINE)),
        None => format!("nothing {id}"),
    };
    let edges = facts
        .edges
        .iter()
        .map(|edge| format!("{} from {} to {}", edge.label, name(edge.src), name(edge.dst)));
    facts.nodes.iter().map(|node| format!("{node:?}")).chain(edges).collect()
}
