//! Runs the tests inside Godot. Each file gets its own processes, so that a crash or a leak can be
//! traced to its file.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::Mutex;
use std::vec;

use anyhow::{Result, ensure};

use super::{Tally, session};
use crate::display::Display;
use crate::godot::Godot;
use crate::stage::Stage;
use crate::{files, repo};

/// The sample game's stretching and smoothing would change the pixels that tests look at. With few
/// worker threads, the Mobile renderer can hang as it compiles shaders (godotengine/godot#123060).
const SETTINGS: &str = r#"
[display]
window/stretch/mode="disabled"
[rendering]
anti_aliasing/quality/msaa_3d=0
[threading]
worker_pool/max_threads=32
[editor_plugins]
enabled=PackedStringArray("res://tests/harness/plugin.cfg")
"#;
const HEADLESS: &str = "headless";
const EDITOR: &str = "editor";

/// The test files that no worker has taken yet.
pub struct Files<'a> {
    folder: &'a str,
    method_part: &'a str,
    paths: Mutex<vec::IntoIter<String>>,
}

impl<'a> Files<'a> {
    /// Finds the tests in the checkout's `folder` that match `filter`. A filter is part of a path,
    /// optionally with `::` and part of a name.
    pub fn matching(folder: &'a str, filter: &'a str) -> Result<Self> {
        let (path_part, method_part) = filter.split_once("::").unwrap_or((filter, ""));
        let mut paths = files::list(&repo::root().join(folder))?;
        paths.retain(|path| {
            path.ends_with("_test.gd") && format!("{folder}/{path}").contains(path_part)
        });
        ensure!(!paths.is_empty(), "no test file matches {path_part:?}");
        Ok(Self {
            folder,
            method_part,
            paths: Mutex::new(paths.into_iter()),
        })
    }

    fn take(&self) -> Option<String> {
        self.paths
            .lock()
            .expect("taking a path cannot panic")
            .next()
    }
}

pub struct Suite<'a> {
    godot: &'a Godot,
    files: &'a Files<'a>,
    stage: Stage,
    display: Option<Display>,
}

impl<'a> Suite<'a> {
    /// Each `worker` gets its own project and `user://` folder, because tests write to both.
    pub fn prepare(godot: &'a Godot, files: &'a Files<'a>, worker: usize) -> Result<Self> {
        let has_loggers = godot.version() >= (4, 5);
        ensure!(has_loggers, "the tests need Godot 4.5 or later");
        let name = format!("{}-{worker}", files.folder.replace('/', "-"));
        let settings = format!("{SETTINGS}[application]\nconfig/name=\"Shamble {name}\"\n");
        let stage = Stage::prepare(&name, &["tests/harness", files.folder], &settings)?;
        stage.import(godot)?;
        Ok(Self {
            godot,
            files,
            stage,
            display: None,
        })
    }

    /// Runs one file after another until none is left.
    pub fn run(mut self) -> Result<Tally> {
        let mut tally = Tally::default();
        while let Some(path) = self.files.take() {
            self.run_file(&path, &mut tally)?;
        }
        Ok(tally)
    }

    fn run_file(&mut self, path: &str, tally: &mut Tally) -> Result<()> {
        let name = path.trim_end_matches("_test.gd");
        let command = self.command(path, HEADLESS);
        let mut by_mode = BTreeMap::<_, Vec<_>>::new();
        for (mode, method) in session::run(command, name, "", tally)? {
            by_mode.entry(mode).or_default().push(method);
        }
        for (mode, methods) in by_mode {
            let mut command = self.command(path, &mode);
            let suffix = format!(" [{mode}]");
            if mode != EDITOR {
                if self.display.is_none() {
                    self.display = Display::open()?;
                }
                let Some(display) = &self.display else {
                    for method in methods {
                        tally.skip(&format!("{name}::{method}{suffix}"), "no display or Xvfb");
                    }
                    continue;
                };
                display.attach(&mut command);
            }
            session::run(command, name, &suffix, tally)?;
        }
        Ok(())
    }

    /// `mode` is headless, the editor, or the name of a renderer.
    fn command(&self, path: &str, mode: &str) -> Command {
        let mut command = self.godot.command(self.stage.folder());
        match mode {
            HEADLESS => command.arg("--headless"),
            EDITOR => command.args(["--headless", "--editor"]),
            renderer => command
                .args(["--rendering-method", renderer, "--audio-driver", "Dummy"])
                .args(["--windowed", "--resolution", "640x360"]),
        };
        if mode != EDITOR {
            command.args([
                "--fixed-fps",
                "60",
                "--script",
                "res://tests/harness/main.gd",
            ]);
        }
        command.env("SHAMBLE_ROOT", repo::root());
        command.arg("--");
        command.arg(format!("--test=res://{}/{path}", self.files.folder));
        command.args([
            format!("--only={}", self.files.method_part),
            format!("--mode={mode}"),
        ]);
        command
    }
}
