//! A world's own threads, joined when it is dropped so that the library can be unloaded.
//!
//! A tick is a few short phases, and waking a thread for each would cost a small crowd a tenth of
//! its step. So the caller works too, helpers stay awake from one phase to the next, and a helper
//! that is late is not waited for. That is what the one `unsafe` line is for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Longer than the gap between two phases of a small crowd, and far shorter than a frame.
const STAY_AWAKE: Duration = Duration::from_micros(150);

type Job<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
struct Board {
    job: Mutex<Option<Job<'static>>>,
    /// Counts the jobs posted, so that a helper can wait for the next without the lock.
    posted: AtomicU64,
    /// The helpers that hold a copy of `job`. It only rises under the lock.
    busy: AtomicUsize,
    failed: AtomicBool,
    closed: AtomicBool,
}

#[derive(Default)]
pub struct Workers {
    board: Arc<Board>,
    helpers: Vec<JoinHandle<()>>,
    requested: usize,
}

impl Workers {
    /// Works on `threads` threads from now on, the caller's included.
    pub fn resize(&mut self, threads: usize) {
        if threads == self.requested {
            return;
        }
        *self = Self::default();
        self.requested = threads;
        for _ in 1..threads {
            let board = Arc::clone(&self.board);
            let builder = thread::Builder::new().name("shamble-crowd".into());
            // Fewer threads give the same result, so one that cannot start is no error.
            self.helpers.extend(builder.spawn(move || board.help()));
        }
    }

    pub fn threads(&self) -> usize {
        self.requested
    }

    /// Calls `work` on every item. The caller takes them from the front and helpers from the back,
    /// so that each core meets much the same agents, still in its cache, in every phase.
    ///
    /// An item must not depend on the order in which items are taken, so `items` may not be a `map`
    /// whose closure has state.
    pub fn for_each<I>(&mut self, items: I, work: impl Fn(I::Item) + Sync)
    where
        I: DoubleEndedIterator + ExactSizeIterator + Send,
    {
        if self.helpers.is_empty() || items.len() <= 1 {
            return items.for_each(work);
        }
        let items = Mutex::new(items);
        self.share(&|| drain(&items, I::next_back, &work), || {
            drain(&items, I::next, &work)
        });
    }

    /// Like [`Self::for_each`], while one thread does a `chore` that cannot be split.
    pub fn for_each_beside<I>(
        &mut self,
        chore: impl FnOnce() + Send,
        items: I,
        work: impl Fn(I::Item) + Sync,
    ) where
        I: DoubleEndedIterator + ExactSizeIterator + Send,
    {
        let (chore, items) = (Mutex::new(Some(chore)), Mutex::new(items));
        let do_chore = || {
            let chore = lock(&chore).take();
            if let Some(chore) = chore {
                chore();
            }
        };
        let help = || {
            do_chore();
            drain(&items, I::next_back, &work);
        };
        self.share(&help, || {
            drain(&items, I::next, &work);
            do_chore();
        });
    }

    /// Runs `job` on each helper that turns up before `own` returns.
    #[allow(unsafe_code)]
    fn share(&mut self, job: Job<'_>, own: impl FnOnce()) {
        // SAFETY: only the lifetime changes. A helper copies the job only under the lock and while
        // it is posted, and counts itself busy until it has done with it. `Withdrawal` takes the
        // job down and waits for that count to reach zero before this function returns or unwinds.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        let withdrawal = Withdrawal(&self.board);
        *lock(&self.board.job) = Some(job);
        self.wake();
        own();
        drop(withdrawal);
        let failed = self.board.failed.swap(false, Ordering::Relaxed);
        assert!(!failed, "a crowd thread panicked");
    }

    fn wake(&self) {
        self.board.posted.fetch_add(1, Ordering::Release);
        for helper in &self.helpers {
            helper.thread().unpark();
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.board.closed.store(true, Ordering::Release);
        self.wake();
        for helper in self.helpers.drain(..) {
            // A helper catches its own panics.
            let _ = helper.join();
        }
    }
}

struct Withdrawal<'a>(&'a Board);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        *lock(&self.0.job) = None;
        while self.0.busy.load(Ordering::Acquire) > 0 {
            thread::yield_now();
        }
    }
}

impl Board {
    fn help(&self) {
        let mut seen = 0;
        while !self.closed.load(Ordering::Acquire) {
            seen = self.wait_for_post(seen);
            let job = lock(&self.job).inspect(|_| {
                self.busy.fetch_add(1, Ordering::Relaxed);
            });
            if let Some(job) = job {
                if catch_unwind(AssertUnwindSafe(job)).is_err() {
                    self.failed.store(true, Ordering::Relaxed);
                }
                self.busy.fetch_sub(1, Ordering::Release);
            }
        }
    }

    fn wait_for_post(&self, seen: u64) -> u64 {
        let since = Instant::now();
        loop {
            let posted = self.posted.load(Ordering::Acquire);
            if posted != seen {
                return posted;
            } else if since.elapsed() < STAY_AWAKE {
                thread::yield_now();
            } else {
                thread::park();
            }
        }
    }
}

fn drain<I: Iterator>(
    items: &Mutex<I>,
    take: fn(&mut I) -> Option<I::Item>,
    work: impl Fn(I::Item),
) {
    loop {
        let Some(item) = take(&mut lock(items)) else {
            break;
        };
        work(item);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
