//! cfdb as a warm process: HTTP for agents, MCP for their hosts, and a page for people.
//!
//! ```text
//! http, mcp ─ Job ─▶ service ─▶ pool ─ pipes ─▶ worker (a process with a `Cfdb` of its own)
//! ```
//!
//! The front ends hold no facts and run no query. The engine can ignore its timeout, take all memory
//! or crash, so each request runs in a worker, which can be killed. This crate knows no extractor and
//! no engine: requests and replies are the `cfdb` library's.

mod config;
mod http;
mod job;
mod mcp;
mod pool;
mod service;
mod text;
mod verbs;
mod worker;

pub use crate::config::{Config, Limits};
#[doc(hidden)]
pub use crate::http::PAGE_LICENCES;
pub use crate::http::{Listen, TOKEN_VARIABLE, serve};
pub use crate::mcp::mcp;
pub use crate::worker::{WORKER_COMMAND, work};
