//! The threads that commands work on.

use std::hint::black_box;
use std::num::NonZero;

use rayon::{ThreadPool, ThreadPoolBuilder};
use sindex_data::most_threads;

use crate::commands::error::CommandError;

/// A thread that waits for a product takes up other jobs meanwhile, so its stack holds several at once.
const STACK_BYTES: usize = 16 << 20;

/// A pool of `threads` threads, or of one for each core, to [`install`](ThreadPool::install) a command in.
///
/// Under `ulimit -v` or `ulimit -d` it has fewer, if they would reserve more than a quarter of what is free. Unlike
/// rayon's global pool, a new one also works in a process that was forked.
pub fn thread_pool(threads: Option<usize>) -> Result<ThreadPool, CommandError> {
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    let Some(most) = most_threads(STACK_BYTES as u64)? else {
        // Rayon takes 0 for its default.
        return Ok(builder.num_threads(threads.unwrap_or(0)).build()?);
    };

    let pool = builder.num_threads(wanted_threads(threads).min(most)).build()?;
    // A thread's first allocation reserves its arena, which the checks of memory must find already taken.
    pool.broadcast(|_| drop(black_box(Box::new(0_u8))));
    Ok(pool)
}

/// The size that the pool has where no limit binds.
pub(crate) fn wanted_threads(threads: Option<usize>) -> usize {
    let of_environment = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok();
    let of_machine = || std::thread::available_parallelism().ok();
    let wanted = threads
        .and_then(NonZero::new)
        .or_else(of_environment)
        .or_else(of_machine);
    wanted.map_or(1, NonZero::get)
}
