//! A code facts database.
