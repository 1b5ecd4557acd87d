//! Immutable files named by the blake3 hash of their content.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use blake3::Hasher;
use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Facts, Node, Result, jsonl};
use rayon::prelude::*;

use super::manifest::Object;
use super::{Db, Manifest, StoredLayer, WriteLock};

/// Objects are parsed in pieces of about this size, so that one large one uses every core.
const PIECE: usize = 1 << 20;

/// Objects are written through a buffer of this size, which stays in the processor's cache.
const BUFFER: usize = 1 << 17;

/// How often a process searches an object's text before it takes the time to parse it whole.
const SEARCHES: usize = 8;

type Column = Arc<[u64]>;

pub(crate) type Out<'a> = BufWriter<Hashing<'a>>;

/// Hashes what passes through it.
pub(crate) struct Hashing<'a>(&'a mut Hasher, &'a mut dyn Write);

/// The objects that this process has in memory.
#[derive(Default)]
pub(super) struct Parsed {
    tables: Mutex<BTreeMap<String, Arc<Facts>>>,
    /// By object and attribute, a hash of each node's value.
    columns: Mutex<BTreeMap<(String, &'static str), Column>>,
    searches: AtomicUsize,
    /// Of the snapshot that was asked last.
    digest: Mutex<Option<String>>,
}

impl Db {
    /// Stores facts that are in canonical order, one object for each label.
    pub fn put_layer(&self, lock: &WriteLock, facts: Facts) -> Result<StoredLayer> {
        self.layer(facts, |table| self.put(lock, |out| jsonl::write(table, out)))
    }

    /// As [`Db::put_layer`], but in memory only, and for facts in any order.
    pub fn hold_layer(&self, mut facts: Facts) -> Result<StoredLayer> {
        facts.canonicalize();
        self.layer(facts, |table| {
            hash_through(&mut io::sink(), |out| jsonl::write(table, out))
                .map_err(|error| Error::io("write to", &self.folder, error))
        })
    }

    fn layer(&self, facts: Facts, put: impl Fn(&Facts) -> Result<String> + Sync) -> Result<StoredLayer> {
        let nodes = runs(facts.nodes, |node| node.label).map(|nodes| Facts { nodes, edges: Vec::new() });
        let edges = runs(facts.edges, |edge| edge.label).map(|edges| Facts { nodes: Vec::new(), edges });
        let store = |table: Facts| Ok((put(&table)?, table));
        let tables: Vec<Facts> = nodes.chain(edges).collect();
        let stored: Vec<(String, Facts)> =
            tables.into_par_iter().with_max_len(1).map(store).collect::<Result<_>>()?;
        let mut layer = StoredLayer::default();
        for (hash, table) in stored {
            let object = Object { hash: hash.clone(), count: table.nodes.len() + table.edges.len() };
            layer.nodes.extend(table.nodes.first().map(|node| (node.label, object.clone())));
            layer.edges.extend(table.edges.first().map(|edge| (edge.label, object)));
            self.parsed().insert(hash, Arc::new(table));
        }
        Ok(layer)
    }

    /// Stores what `write` writes, and returns its hash. A damaged copy of it is thereby mended, and a
    /// whole one, which a keyspace may have made durable, is kept.
    pub fn put(
        &self,
        _lock: &WriteLock,
        write: impl FnOnce(&mut Out<'_>) -> io::Result<()>,
    ) -> Result<String> {
        let folder = self.folder.join("objects");
        let attempt = || {
            let mut draft = super::draft(&folder)?;
            let hash = hash_through(draft.as_file_mut(), write)?;
            let path = self.object_path(&hash);
            let stored = File::open(&path).and_then(|file| Ok(Hasher::new().update_reader(file)?.finalize()));
            if !stored.is_ok_and(|stored| stored.to_hex().as_str() == hash) {
                draft.persist(path)?;
            }
            io::Result::Ok(hash)
        };
        attempt().map_err(|error| Error::io("write to", &folder, error))
    }

    pub fn get(&self, hash: &str) -> Result<String> {
        let path = self.object_path(hash);
        let damaged = |fault: String| {
            Error::new(ErrorKind::Snapshot, format!("the snapshot is damaged: {path} {fault}"))
        };
        let bytes = std::fs::read(&path).map_err(|error| damaged(format!("cannot be read ({error})")))?;
        let is_whole = blake3::hash(&bytes).to_hex().as_str() == hash;
        String::from_utf8(bytes)
            .ok()
            .filter(|_| is_whole)
            .ok_or_else(|| damaged("does not match its hash".to_owned()))
    }

    /// An object's facts, which then stay in memory.
    pub fn table(&self, hash: &str) -> Result<Arc<Facts>> {
        if let Some(table) = self.parsed().get(hash) {
            return Ok(Arc::clone(table));
        }
        let text = self.get(hash)?;
        let mut rest = text.as_str();
        let pieces = std::iter::from_fn(|| {
            let newline = rest.bytes().skip(PIECE).position(|byte| byte == b'\n');
            let piece;
            (piece, rest) = rest.split_at(newline.map_or(rest.len(), |at| PIECE + at + 1));
            (!piece.is_empty()).then_some(piece)
        });
        let pieces: Result<Vec<Facts>, _> =
            pieces.collect::<Vec<_>>().into_par_iter().map(jsonl::read).collect();
        let mut table = Facts::default();
        for piece in pieces.map_err(|(_, fault)| self.malformed(hash, &fault))? {
            table.append(piece);
        }
        Ok(Arc::clone(self.parsed().entry(hash.to_owned()).or_insert(Arc::new(table))))
    }

    /// An object's nodes whose string attribute has this value, and that fit. Reading every node
    /// misses the processor's cache each time, while their hashes lie together.
    pub fn select(
        &self,
        hash: &str,
        attribute: &'static str,
        value: &str,
        fits: impl Fn(&Node) -> bool,
    ) -> Result<Vec<Node>> {
        let is_wanted = |node: &&Node| node.str(attribute) == value && fits(node);
        if !self.parsed().contains_key(hash)
            && self.parsed.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES
        {
            let needle = format!("\"{attribute}\":{}", serde_json::Value::from(value));
            let found = self.search(hash, |line| line.contains(&needle))?;
            return Ok(found.nodes.iter().filter(is_wanted).cloned().collect());
        }
        let table = self.table(hash)?;
        let digest = |text: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        let column = Arc::clone(
            self.columns()
                .entry((hash.to_owned(), attribute))
                .or_insert_with(|| table.nodes.iter().map(|node| digest(node.str(attribute))).collect()),
        );
        let wanted = digest(value);
        let candidates = column.iter().zip(&table.nodes).filter(|(found, _)| **found == wanted);
        Ok(candidates.map(|(_, node)| node).filter(is_wanted).cloned().collect())
    }

    /// The nodes of an object that fit, which then stay in memory under `name`. `may_fit` says the same
    /// of a node's line, or more, and spares parsing the others.
    pub fn subset(
        &self,
        hash: &str,
        name: &str,
        may_fit: impl Fn(&str) -> bool,
        fits: impl Fn(&Node) -> bool,
    ) -> Result<Arc<Facts>> {
        let key = format!("{hash} {name}");
        let [subset, whole] = [key.as_str(), hash].map(|key| self.parsed().get(key).cloned());
        if let Some(subset) = subset {
            return Ok(subset);
        }
        let table = whole.map_or_else(|| self.search(hash, may_fit).map(Arc::new), Ok)?;
        let nodes = table.nodes.iter().filter(|node| fits(node)).cloned().collect();
        Ok(Arc::clone(self.parsed().entry(key).or_insert(Arc::new(Facts { nodes, edges: Vec::new() }))))
    }

    /// The facts on some lines of an object.
    fn search(&self, hash: &str, is_wanted: impl Fn(&str) -> bool) -> Result<Facts> {
        let text = self.get(hash)?;
        let lines: Vec<&str> = text.lines().filter(|line| is_wanted(line)).collect();
        jsonl::read(&lines.join("\n")).map_err(|(_, fault)| self.malformed(hash, &fault))
    }

    fn malformed(&self, hash: &str, fault: &str) -> Error {
        Error::new(ErrorKind::Snapshot, format!("{}: {fault}", self.object_path(hash)))
    }

    /// Frees the memory of every object that is not this snapshot's.
    pub fn forget_all_but(&self, manifest: &Manifest) {
        let kept: Vec<&str> = manifest.objects().collect();
        let freed: Vec<Facts> = (self.parsed().extract_if(.., |hash, _| !kept.contains(&hash.as_str())))
            .filter_map(|(_, table)| Arc::into_inner(table))
            .collect();
        rayon::spawn(|| drop(freed));
        self.columns().retain(|(hash, _), _| kept.contains(&hash.as_str()));
    }

    /// As [`Db::forget_all_but`], if another snapshot was asked before this one. While the same one
    /// is asked, what it is compared with stays in memory too.
    pub fn move_on_to(&self, manifest: &Manifest) {
        let mut digest = self.parsed.digest.lock().unwrap_or_else(PoisonError::into_inner);
        if !manifest.digest.is_empty()
            && digest.replace(manifest.digest.clone()).is_some_and(|earlier| earlier != manifest.digest)
        {
            self.forget_all_but(manifest);
        }
    }

    pub(super) fn object_path(&self, hash: &str) -> Utf8PathBuf {
        self.folder.join("objects").join(format!("{hash}.jsonl"))
    }

    fn columns(&self) -> MutexGuard<'_, BTreeMap<(String, &'static str), Column>> {
        self.parsed.columns.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn parsed(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Facts>>> {
        self.parsed.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write_all(bytes)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

/// Passes on what `write` writes, and returns its hash.
fn hash_through(
    to: &mut dyn Write,
    write: impl FnOnce(&mut Out<'_>) -> io::Result<()>,
) -> io::Result<String> {
    let mut hasher = Hasher::new();
    let mut out = BufWriter::with_capacity(BUFFER, Hashing(&mut hasher, to));
    write(&mut out).and_then(|()| out.flush())?;
    drop(out);
    Ok(hasher.finalize().to_string())
}

/// Splits sorted facts where their key changes.
fn runs<T, K: PartialEq>(mut all: Vec<T>, key: impl Fn(&T) -> K) -> impl Iterator<Item = Vec<T>> {
    std::iter::from_fn(move || {
        let last = key(all.last()?);
        let start = all.partition_point(|fact| key(fact) != last);
        Some(all.drain(start..).collect())
    })
}
