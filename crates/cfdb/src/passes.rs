//! Runs enrichment passes on a snapshot.

use cfdb_core::{Error, ErrorKind, Layer, Result};

use crate::snapshot::Snapshot;

/// The extractor layers that a pass reads, itself or through the passes that it builds on.
pub(crate) fn reads(_pass: Layer) -> Vec<Layer> {
    vec![Layer::Base]
}

/// Brings a pass's layer up to date, through [`Snapshot::put_layer`].
pub(crate) fn ensure(_snapshot: &mut Snapshot<'_>, pass: Layer) -> Result<()> {
    Err(Error::new(ErrorKind::Internal, format!("no pass writes the {} layer", pass.name())))
}

/// A query needs a layer that a keyspace does not have.
pub(crate) fn not_run(keyspace: &str, layer: Layer) -> Error {
    let (fault, verb) = match layer.pass() {
        Some(pass) => (format!("the `{pass}` pass has not run on"), format!("enrich {pass}")),
        None => (format!("the {} layer is not in", layer.name()), "extract".to_owned()),
    };
    let command = format!("cfdb {verb} --keyspace {keyspace}");
    Error::new(ErrorKind::Usage, format!("{fault} the keyspace `{keyspace}`, and this needs its facts"))
        .with_hint(format!("run `{command}`"))
}
