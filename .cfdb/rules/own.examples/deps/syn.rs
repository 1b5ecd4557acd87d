//! Stands in for the parser, which every package here depends on.
