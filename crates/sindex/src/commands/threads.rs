//! The threads that commands work on.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::commands::error::CommandError;

/// A thread that waits for a product takes up other jobs meanwhile, so its stack holds several at once.
const STACK_BYTES: usize = 16 << 20;

/// A pool of `threads` threads, or of one for each core, to [`install`](ThreadPool::install) a command in.
///
/// Unlike rayon's global pool, a new one also works in a process that was forked.
pub fn thread_pool(threads: Option<usize>) -> Result<ThreadPool, CommandError> {
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    let builder = match threads {
        Some(count) => builder.num_threads(count),
        None => builder,
    };
    Ok(builder.build()?)
}
