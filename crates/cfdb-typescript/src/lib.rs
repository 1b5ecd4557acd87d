//! Turns TypeScript and JavaScript into facts.
