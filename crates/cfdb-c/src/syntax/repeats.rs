//! Spares the parser the blocks of C that an earlier variant of the same function had.
//!
//! One `#if` in a long function makes a whole variant of it. In C only a member's name depends on the types that
//! the code around a block declares, so a block that spells none means the same each time.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::preprocess::Variant;

/// The hashes of the blocks so far, each with the head of its function.
#[derive(Default)]
pub(super) struct Blocks(FxHashSet<u64>);

struct Open {
    start: usize,
    hash: u64,
    spells_member: bool,
}

impl Blocks {
    /// Empties those blocks of a variant's `text` that have been seen, and notes the others.
    pub fn blank_repeats(&mut self, variant: &Variant, text: &mut [u8]) {
        let (mut open, mut head, mut before, mut new) = (Vec::<Open>::new(), 0, "", Vec::new());
        for (_, token, origin) in variant.tokens(0..text.len()) {
            let (at, hash) =
                (super::start_of(variant, token), open.last_mut().map_or(&mut head, |block| &mut block.hash));
            *hash = FxBuildHasher.hash_one((*hash, token, origin.offset));
            match token {
                "{" => open.push(Open { start: at + 1, hash: head, spells_member: false }),
                "}" => match (open.pop(), open.last_mut()) {
                    (Some(block), Some(outer)) => {
                        if !block.spells_member && self.0.contains(&block.hash) {
                            text[block.start..at].fill(b' ');
                        }
                        new.push(block.hash);
                        outer.hash = FxBuildHasher.hash_one((outer.hash, block.hash));
                        outer.spells_member |= block.spells_member;
                    }
                    _ => head = 0,
                },
                ";" if open.is_empty() => head = 0,
                _ => open
                    .last_mut()
                    .into_iter()
                    .for_each(|block| block.spells_member |= !origin.is_made && matches!(before, "." | "->")),
            }
            before = token;
        }
        self.0.extend(new);
    }
}
