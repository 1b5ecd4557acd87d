//! The threads that extractors run on.

use std::cmp::Reverse;

use cfdb_core::{Error, ErrorKind, Result};
use rayon::prelude::*;

/// Runs `work` in a pool of its own, whose threads have room to walk deep syntax and end with the work.
///
/// It has as many threads as the current pool, up to `max_threads`. Only the part of a stack that is
/// used takes memory, but all of it takes address space.
///
/// # Errors
/// The threads cannot be started.
pub fn on_large_stacks<T: Send>(
    max_threads: usize,
    stack_bytes: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T> {
    let threads = rayon::current_num_threads().min(max_threads);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes).build();
    let pool =
        pool.map_err(|cause| Error::new(ErrorKind::Limit, format!("cannot start threads: {cause}")))?;
    Ok(pool.install(work))
}

/// Maps jobs in parallel and keeps their order. The largest start first, so that no thread is left
/// with one at the end.
pub fn map_largest_first<J: Sync, T: Send>(
    jobs: &[J],
    size: impl Fn(&J) -> usize,
    work: impl Fn(&J) -> T + Sync,
) -> Vec<T> {
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_cached_key(|&at| Reverse(size(&jobs[at])));
    let mut done: Vec<(usize, T)> = order.into_iter().par_bridge().map(|at| (at, work(&jobs[at]))).collect();
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
