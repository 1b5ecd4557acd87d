//! The text behind a place.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Label, Layer, Result, key};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cfdb;
use crate::snapshot::{SnapshotInfo, Target, Wants};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SourceRequest {
    /// A source file or a manifest, spelled as in the facts.
    pub file: String,
    /// Give the file only if it still is as this snapshot saw it.
    #[serde(default)]
    pub keyspace: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SourceReply {
    pub file: String,
    pub text: String,
    pub snapshot: SnapshotInfo,
}

impl Cfdb {
    /// Reads a file that the facts describe, and no other.
    pub fn source(&self, SourceRequest { file, keyspace }: &SourceRequest) -> Result<SourceReply> {
        self.context.admit_path(Utf8Path::new(file))?;
        self.context.with_snapshot(Target::of(keyspace.as_deref()), |snapshot| {
            snapshot.ensure_or_recent(&Wants::layers([Layer::Base]))?;
            let (files, crates) = (snapshot.nodes(Label::FILE)?, snapshot.nodes(Label::CRATE)?);
            let sources = files.nodes.iter().map(|node| node.get(key::PATH));
            let mut known = sources.chain(crates.nodes.iter().map(|node| node.get(key::FILE)));
            if file.is_empty() || !known.any(|path| path == file) {
                return Err(Error::new(ErrorKind::NotFound, format!("the facts have no file `{file}`"))
                    .with_hint("the catalog query `files` lists them"));
            }
            let text = snapshot.source(file).ok_or_else(|| {
                Error::new(ErrorKind::NotFound, format!("{file} is no longer as the snapshot saw it"))
            })?;
            Ok(SourceReply { file: file.clone(), text, snapshot: snapshot.info() })
        })
    }
}
