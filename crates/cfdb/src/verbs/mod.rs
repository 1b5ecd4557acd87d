//! The commands, each with its request and its reply.

mod agent;
mod check;
mod diff;
mod edits;
mod enrich;
mod extract;
mod fingerprint;
mod hook;
mod init;
mod query;
mod reference;
mod rename;
mod runners;
mod schema;
mod scope;
mod session;
mod snapshots;
mod source;
mod test;

pub use self::agent::AgentReply;
pub use self::check::{CheckReply, CheckRequest, Coverage, RuleReply, Verdict, assert_rules};
pub use self::check::{HistoryReply, HistoryRequest, PastCommit, PastFinding, RuleHistory};
pub use self::diff::{Change, ChangeKind, DiffReply, DiffRequest, DiffSummary};
pub use self::enrich::{EnrichReply, EnrichRequest, EnrichedPass};
pub use self::extract::{ExtractReply, ExtractRequest};
pub use self::hook::EditReply;
pub use self::init::{InitReply, InitRequest, OtherRule, WrittenRule};
pub use self::query::{CatalogEntry, QueryReply, QueryRequest, RunRequest};
#[doc(hidden)]
pub use self::reference::{ReadyRule, SupportedLanguage};
pub use self::runners::TestRunner;
pub use self::schema::SchemaReply;
pub use self::scope::{CanonicalCandidate, Reach, ScopeReply, ScopeRequest, Threshold};
pub use self::session::Cfdb;
pub use self::snapshots::{SnapshotEntry, SnapshotsReply};
pub use self::source::{SourceReply, SourceRequest};
pub use self::test::{TestReply, TestRequest, TestedRule};
