//! The verbs other than `check`, each with its request and its reply.

mod diff;
mod extract;
mod init;
mod query;
mod schema;
mod snapshots;
mod test;

pub use self::diff::{Change, ChangeKind, DiffReply, DiffRequest, DiffSummary};
pub use self::extract::{ExtractReply, ExtractRequest};
pub use self::init::InitReply;
pub use self::query::{CatalogEntry, QueryReply, QueryRequest, RunRequest};
pub use self::schema::SchemaReply;
pub use self::snapshots::{SnapshotEntry, SnapshotsReply};
pub use self::test::{TestReply, TestRequest, TestedRule};
