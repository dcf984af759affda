//! A world's thread pool. Dropping it joins the threads, so that the library can be unloaded.
//!
//! A substep is a few short phases, and waking the threads for each phase would cost a small crowd
//! a tenth of its step. So the calling thread works too, helper threads stay awake between phases,
//! and the caller does not wait for a helper that has not started. This needs one `unsafe` line.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How long an idle helper waits before it sleeps. This is longer than the gap between two phases
/// of a small crowd, and far shorter than a frame.
const STAY_AWAKE: Duration = Duration::from_micros(150);

type Job<'a> = &'a (dyn Fn() + Sync);

/// Work that a helper does in small parts while it has no job.
pub trait IdleWork: Send + Sync {
    /// Returns false once there is nothing left for a helper to do.
    fn do_some(&self) -> bool;
}

/// The state that the calling thread and the helper threads share.
#[derive(Default)]
struct Shared {
    idle_work: Mutex<Option<Arc<dyn IdleWork>>>,
    job: Mutex<Option<Job<'static>>>,
    /// Counts the jobs posted, so that a helper can wait for the next without the lock.
    posted: AtomicU64,
    /// The number of helpers that hold a copy of `job`. It only rises while `job` is locked.
    busy: AtomicUsize,
    failed: AtomicBool,
    closed: AtomicBool,
}

#[derive(Default)]
pub struct Workers {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
    requested: usize,
}

impl Workers {
    /// Sets the number of threads, including the calling thread.
    pub fn resize(&mut self, threads: usize) {
        if threads == self.requested {
            return;
        }
        *self = Self::default();
        self.requested = threads;
        for _ in 1..threads {
            let shared = Arc::clone(&self.shared);
            let builder = thread::Builder::new().name("shamble-crowd".into());
            // Fewer threads give the same result, so a failure to start one is ignored.
            self.helpers.extend(builder.spawn(move || shared.help()));
        }
    }

    pub fn threads(&self) -> usize {
        self.requested
    }

    /// Calls `work` on every item. The caller takes items from the front and the helpers from the
    /// back, so each core gets mostly the same agents in every phase and still has them in its
    /// cache.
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

    /// Works like [`Self::for_each`], while one of the threads runs a `task` that cannot be split.
    pub fn for_each_beside<I>(
        &mut self,
        task: Option<impl FnOnce() + Send>,
        items: I,
        work: impl Fn(I::Item) + Sync,
    ) where
        I: DoubleEndedIterator + ExactSizeIterator + Send,
    {
        if task.is_none() || items.len() <= 1 {
            task.into_iter().for_each(|task| task());
            return self.for_each(items, work);
        }
        let (task, items) = (Mutex::new(task), Mutex::new(items));
        let do_task = || {
            let task = lock(&task).take();
            if let Some(task) = task {
                task();
            }
        };
        let help = || {
            do_task();
            drain(&items, I::next_back, &work);
        };
        self.share(&help, || {
            drain(&items, I::next, &work);
            do_task();
        });
    }

    /// Replaces the work that the helpers do between jobs. With no helpers, it is done at once.
    pub fn run_when_idle(&mut self, work: Arc<dyn IdleWork>) {
        while self.helpers.is_empty() && work.do_some() {}
        *lock(&self.shared.idle_work) = Some(work);
        self.wake();
    }

    /// Runs `own` on this thread, and `job` on each helper that is ready before `own` returns.
    #[allow(unsafe_code)]
    fn share(&mut self, job: Job<'_>, own: impl FnOnce()) {
        // SAFETY: Only the lifetime changes. A helper copies the job only under the lock and while
        // it is posted, and counts as busy until it has finished with it. `JobGuard` removes the
        // job and waits for that count to reach zero before this function returns or unwinds.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        let guard = JobGuard(&self.shared);
        *lock(&self.shared.job) = Some(job);
        self.wake();
        own();
        drop(guard);
        let failed = self.shared.failed.swap(false, Ordering::Relaxed);
        assert!(!failed, "a crowd thread panicked");
    }

    fn wake(&self) {
        self.shared.posted.fetch_add(1, Ordering::Release);
        for helper in &self.helpers {
            helper.thread().unpark();
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.closed.store(true, Ordering::Release);
        self.wake();
        for helper in self.helpers.drain(..) {
            // A helper catches its own panics.
            let _ = helper.join();
        }
    }
}

/// Removes the posted job when it is dropped, and waits for the helpers that are running it.
struct JobGuard<'a>(&'a Shared);

impl Drop for JobGuard<'_> {
    fn drop(&mut self) {
        *lock(&self.0.job) = None;
        while self.0.busy.load(Ordering::Acquire) > 0 {
            thread::yield_now();
        }
    }
}

impl Shared {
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

    fn do_idle_work(&self) -> bool {
        let work = lock(&self.idle_work).clone();
        let has_worked = catch_unwind(AssertUnwindSafe(|| work.is_some_and(|work| work.do_some())));
        has_worked.unwrap_or_else(|_| {
            self.failed.store(true, Ordering::Relaxed);
            false
        })
    }

    fn wait_for_post(&self, seen: u64) -> u64 {
        let mut since = Instant::now();
        loop {
            let posted = self.posted.load(Ordering::Acquire);
            if posted != seen {
                return posted;
            } else if self.do_idle_work() {
                since = Instant::now();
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

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
