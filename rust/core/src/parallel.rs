//! Shares one large job, such as reading a level, between the cores.

use std::num::NonZero;
use std::ops::Range;
use std::sync::LazyLock;
use std::thread;

use fearless_simd::Level;

pub static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// The fastest instruction set, for code that has no world to ask.
pub static BEST_LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

/// Divides `0..count` among at most `most_threads` threads, and returns their results in order.
pub fn map_ranges<T: Send>(
    count: usize,
    most_threads: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    let parts = most_threads.clamp(1, *CORES);
    let work = |part: usize| work(count * part / parts..count * (part + 1) / parts);
    thread::scope(|scope| {
        let start = |part| thread::Builder::new().spawn_scoped(scope, move || work(part));
        let others = Vec::from_iter((1..parts).map(|part| (part, start(part))));
        let mut results = vec![work(0)];
        for (part, thread) in others {
            // A platform without threads cannot start one.
            let result = thread.ok().and_then(|thread| thread.join().ok());
            results.push(result.unwrap_or_else(|| work(part)));
        }
        results
    })
}
