//! Has the engine parse a process's first statements while their facts are still being read.
//!
//! Its parser takes 10 to 30 ms for each construct that the process has not yet met, and about a
//! hundredth of that afterwards.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crate::engine::{self, STACK_BYTES};
use crate::plan::placeholder;
use crate::{Vetted, load};

pub(crate) fn warm_up<'a, T>(queries: impl IntoIterator<Item = &'a Vetted>, work: impl FnOnce() -> T) -> T {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

    if HAS_BEGUN.swap(true, Relaxed) {
        return work();
    }
    let mut texts = vec![load::SAMPLE_SCRIPT.to_owned()];
    for plan in queries.into_iter().flat_map(|query| &query.plan) {
        let fill = |text: String, reach| text.replace(&placeholder(reach), "true");
        texts.extend(plan.branches.iter().map(|it| (0..plan.reaches.len()).fold(it.text.clone(), fill)));
    }
    let is_over = AtomicBool::new(false);
    let parse = || {
        let connection = engine::connect(engine::empty()?).ok()?;
        // From the end, since `work` may have begun to run them.
        for text in texts.iter().rev().take_while(|_| !is_over.load(Relaxed)) {
            // The engine parses several statements, and then refuses to prepare them.
            drop(connection.prepare(&format!("{text}; COMMIT")));
        }
        Some(())
    };
    thread::scope(|scope| {
        drop(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse));
        let result = work();
        is_over.store(true, Relaxed);
        result
    })
}
