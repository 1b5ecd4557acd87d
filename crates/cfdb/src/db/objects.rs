//! Immutable files, each named by the blake3 hash of its text. They are written compressed.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use blake3::Hasher;
use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Facts, Result, jsonl};
use rayon::prelude::*;

use super::{Db, WriteLock};

/// Objects are parsed in pieces of about this size, so that one large one uses every core.
const PIECE: usize = 1 << 20;

/// Objects are written through a buffer of this size, which stays in the processor's cache.
const BUFFER: usize = 1 << 17;

/// zstd's fastest ordinary level. Ids are random, so higher ones save little.
const LEVEL: i32 = 1;

pub(crate) type Out<'a> = BufWriter<Hashing<'a>>;

/// Hashes what passes through it.
pub(crate) struct Hashing<'a>(&'a mut Hasher, &'a mut dyn Write);

impl Db {
    /// Stores what `write` writes, and returns its hash. A damaged copy of it is thereby mended, and a
    /// whole one, which a keyspace may have made durable, is kept.
    pub fn put(
        &self,
        _lock: &WriteLock,
        write: impl FnOnce(&mut Out<'_>) -> io::Result<()>,
    ) -> Result<String> {
        let folder = self.folder.join("objects");
        let attempt = || {
            let (mut draft, mut hasher) = (super::draft(&folder)?, Hasher::new());
            let mut compressed = zstd::Encoder::new(draft.as_file_mut(), LEVEL)?;
            let mut out = BufWriter::with_capacity(BUFFER, Hashing(&mut hasher, &mut compressed));
            write(&mut out).and_then(|()| out.flush())?;
            drop(out);
            compressed.finish()?;
            let hash = hasher.finalize().to_string();
            if self.verify(&hash).is_err() {
                draft.persist(folder.join(format!("{hash}.jsonl.zst")))?;
            }
            io::Result::Ok(hash)
        };
        attempt().map_err(|error| Error::io("write to", &folder, error))
    }

    pub fn get(&self, hash: &str) -> Result<String> {
        self.read(hash, |reader| {
            let text = io::read_to_string(reader)?;
            Ok((blake3::hash(text.as_bytes()), text))
        })
    }

    /// Checks an object against its hash, without holding it in memory.
    pub fn verify(&self, hash: &str) -> Result<()> {
        self.read(hash, |reader| Ok((Hasher::new().update_reader(reader)?.finalize(), ())))
    }

    /// The facts of an object of JSONL.
    pub fn parse(&self, hash: &str) -> Result<Facts> {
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
        let malformed =
            |(_, fault)| Error::new(ErrorKind::Snapshot, format!("{}: {fault}", self.object_path(hash)));
        let mut facts = Facts::default();
        pieces.map_err(malformed)?.into_iter().for_each(|piece| facts.append(piece));
        Ok(facts)
    }

    /// Format 1 did not compress its objects.
    pub(super) fn object_path(&self, hash: &str) -> Utf8PathBuf {
        let [compressed, plain] =
            [".jsonl.zst", ".jsonl"].map(|end| self.folder.join("objects").join(format!("{hash}{end}")));
        if !compressed.exists() && plain.exists() { plain } else { compressed }
    }

    /// `read` gives the hash of the text that it has read.
    fn read<T>(
        &self,
        hash: &str,
        read: impl FnOnce(&mut dyn Read) -> io::Result<(blake3::Hash, T)>,
    ) -> Result<T> {
        let path = self.object_path(hash);
        let found = File::open(&path).and_then(|mut file| match path.extension() {
            Some("zst") => read(&mut zstd::Decoder::new(file)?),
            _ => read(&mut file),
        });
        let fault = match found {
            Ok((found, value)) if found.to_hex().as_str() == hash => return Ok(value),
            Ok(_) => "does not match its hash".to_owned(),
            Err(error) => format!("cannot be read ({error})"),
        };
        Err(Error::new(ErrorKind::Snapshot, format!("the snapshot is damaged: {path} {fault}")))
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
