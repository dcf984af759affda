//! Runs other programs.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anyhow::{Context, Result, bail, ensure};

/// A silent program is checked against its time limit this often.
const POLL: Duration = Duration::from_millis(100);

/// Runs `command` with its output on the terminal, and fails if the command fails.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{} ended with {status}", line(command));
    Ok(())
}

/// Returns what `command` prints on standard output, if it succeeds.
pub fn stdout(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_start(command))?;
    let (status, errors) = (output.status, String::from_utf8_lossy(&output.stderr));
    let line = line(command);
    ensure!(status.success(), "{line} ended with {status}\n{errors}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Returns the program and its arguments as a user would type them.
pub fn line(command: &Command) -> String {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words = words.map(|word| match word.to_string_lossy() {
        word if word.contains(' ') => format!("\"{word}\""),
        word => word.into_owned(),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Returns every program of that name on PATH, in the order of PATH.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)))
        .filter(|path| path.is_file())
        .collect()
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// A running program whose standard output and error are read together, line by line. Dropping this
/// value kills the program.
pub struct Watched {
    child: Child,
    lines: Receiver<String>,
    limit: Duration,
    waited: Duration,
}

impl Watched {
    pub fn start(mut command: Command, limit: Duration) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null());
        command.stdout(writer.try_clone()?).stderr(writer);
        let child = command.spawn().with_context(|| cannot_start(&command))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines
                // On macOS, Godot colours its log even for a pipe.
                .map(|line| strip_str(&String::from_utf8_lossy(&line)).to_string())
                .map(|line| line.trim_end().to_owned())
                .try_for_each(|line| sender.send(line))
        });
        Ok(Self {
            child,
            lines,
            limit,
            waited: Duration::ZERO,
        })
    }

    /// Starts the clock again, with a new limit.
    pub fn allow(&mut self, limit: Duration) {
        (self.limit, self.waited) = (limit, Duration::ZERO);
    }

    /// Returns the next line, `None` at the end, or an error once the time is up.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        while self.waited < self.limit {
            let start = Instant::now();
            let received = self.lines.recv_timeout(POLL);
            // A longer wait means that both this process and the program were suspended.
            self.waited += start.elapsed().min(2 * POLL);
            match received {
                Ok(line) => return Ok(Some(line)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        bail!("timed out after {} s", self.limit.as_secs())
    }

    /// Waits for the exit status. Call it once the lines have run out.
    pub fn status(&mut self) -> Result<ExitStatus> {
        Ok(self.child.wait()?)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // Both calls fail only when the program has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
