//! From text to declarations.
//!
//! syn's trees cannot cross threads, and parsing bodies that nobody reads is wasted work. So source
//! is kept as flat [`Token`]s, cut into items, and handed to syn one piece at a time.

pub(crate) mod attrs;
mod bodies;
pub(crate) mod bridge;
pub(crate) mod cfg;
pub(crate) mod decl;
pub(crate) mod format;
pub(crate) mod header;
pub(crate) mod lexer;
pub(crate) mod print;
mod region;
pub(crate) mod signature;
pub(crate) mod split;
mod token;

pub(crate) use region::Region;
pub(crate) use token::{Kind, Name, Place, Token, Tokens};
