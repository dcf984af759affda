use std::fmt;
use std::time::Duration;

/// Prints each test's outcome, and keeps the count.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub skipped: usize,
    pub failures: Vec<String>,
}

impl Tally {
    pub(super) fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.skipped += other.skipped;
        self.failures.extend(other.failures);
    }

    pub(super) fn pass(&mut self, name: &str, time: Duration) {
        println!("ok    {name} ({:.1} s)", time.as_secs_f32());
        self.passed += 1;
    }

    pub(super) fn skip(&mut self, name: &str, reason: &str) {
        println!("skip  {name}: {reason}");
        self.skipped += 1;
    }

    pub(super) fn fail(&mut self, name: &str, details: &[String]) {
        /// Long output is shortened, because an error in a loop would bury everything else.
        const LINES_AT_EACH_END: usize = 40;

        // The lock keeps the lines of other workers out of the details.
        let _lock = std::io::stdout().lock();
        println!("FAIL  {name}");
        for (index, line) in details.iter().enumerate() {
            if index.min(details.len() - 1 - index) < LINES_AT_EACH_END {
                println!("      {line}");
            } else if index == LINES_AT_EACH_END {
                println!("      ...");
            }
        }
        self.failures.push(name.to_owned());
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for name in &self.failures {
            writeln!(out, "failed: {name}")?;
        }
        let (passed, failed, skipped) = (self.passed, self.failures.len(), self.skipped);
        write!(out, "{passed} passed, {failed} failed, {skipped} skipped")
    }
}
