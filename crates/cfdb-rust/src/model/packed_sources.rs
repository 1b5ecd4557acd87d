//! Where the definitions of a stored unit are written. Each stays packed until it is read, as few are in one run.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{ModuleFile, SourceFile};
use super::{Code, Header, Source};
use crate::syntax::split::Extent;
use crate::syntax::{Place, Token};

/// A definition's [`Source`], if it has one.
#[derive(Debug, Clone, Default)]
pub(crate) struct LazySource {
    unpacked: OnceLock<Option<Box<Source>>>,
    /// The sources of its unit, and its index.
    packed: Option<(Arc<PackedSources>, u32)>,
}

/// In places, files and expansions are given by their positions in the lists here.
#[derive(Debug)]
pub(crate) struct PackedSources {
    /// An `Option<StoredSource<Header>>` for each definition.
    pub sources: Records,
    /// A `Vec<(Token, Place)>` for each run of tokens.
    pub runs: Records,
    pub unpacked_runs: Vec<OnceLock<Arc<[Token]>>>,
    /// This run's number for each file, and the file itself if a definition stands in its text.
    pub files: Vec<(u32, Option<Arc<SourceFile>>)>,
    /// This run's number for each expansion.
    pub expansions: Vec<u32>,
}

/// Runs of tokens are given by their positions in [`PackedSources::runs`].
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSource<H> {
    /// None if it stands in the text of its file.
    pub run: Option<u32>,
    pub extent: Extent,
    pub place: Place,
    pub expansion: u32,
    /// A module's file, and the run of its inner attributes.
    pub file: Option<(u32, u32)>,
    pub is_opaque: bool,
    pub header: H,
}

/// Serialized values end to end, each of which can be read by itself.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Records {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl LazySource {
    pub fn packed(sources: &Arc<PackedSources>, index: u32) -> Self {
        Self { unpacked: OnceLock::new(), packed: Some((Arc::clone(sources), index)) }
    }
}

impl From<Option<Box<Source>>> for LazySource {
    fn from(source: Option<Box<Source>>) -> Self {
        Self { unpacked: source.into(), packed: None }
    }
}

impl Deref for LazySource {
    type Target = Option<Box<Source>>;

    fn deref(&self) -> &Self::Target {
        self.unpacked.get_or_init(|| self.packed.as_ref().and_then(|(all, index)| all.source(*index)))
    }
}

impl DerefMut for LazySource {
    fn deref_mut(&mut self) -> &mut Self::Target {
        _ = &**self;
        self.unpacked.get_mut().expect("it was unpacked on the line above")
    }
}

impl PackedSources {
    /// A stored place with this run's numbers.
    pub fn place(&self, place: Place) -> Place {
        let (file, expansion) =
            (self.files[place.file as usize].0, self.expansions[place.expansion as usize]);
        Place { file, expansion, ..place }
    }

    fn source(&self, index: u32) -> Option<Box<Source>> {
        let source = self.sources.get::<Option<StoredSource<Header>>>(index)?;
        let code = match source.run {
            Some(run) => Code::Tokens(self.run(run)),
            None => Code::File(self.files[source.place.file as usize].1.clone()?),
        };
        let module_file =
            |(file, run)| ModuleFile { number: self.files[file as usize].0, attributes: self.run(run) };
        Some(Box::new(Source {
            code,
            extent: source.extent,
            place: self.place(source.place),
            expansion: self.expansions[source.expansion as usize],
            file: source.file.map(module_file),
            is_opaque: source.is_opaque,
            header: source.header,
        }))
    }

    fn run(&self, number: u32) -> Arc<[Token]> {
        let unpack = || {
            let tokens = self.runs.get::<Vec<(Token, Place)>>(number).into_iter();
            tokens.map(|(token, place)| Token { place: self.place(place), ..token }).collect()
        };
        Arc::clone(self.unpacked_runs[number as usize].get_or_init(unpack))
    }
}

impl Records {
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn push(&mut self, value: &impl Serialize) {
        self.starts.push(self.bytes.len());
        // Writing to memory does not fail.
        _ = postcard::to_io(value, &mut self.bytes);
    }

    /// The entry that holds them has passed its checksum, so each can be read.
    fn get<T: DeserializeOwned + Default>(&self, index: u32) -> T {
        postcard::from_bytes(&self.bytes[self.starts[index as usize]..]).unwrap_or_default()
    }
}
