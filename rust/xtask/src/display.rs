//! Finds or starts a display on which Godot can open a window.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::process::{self, Watched};
use crate::repo;

/// Returns whether the user has a screen.
pub fn is_present() -> bool {
    let is_set = |name| repo::setting(name).is_some();
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// The user's screen, or a virtual one that lasts as long as this value.
pub enum Display {
    Real,
    Virtual { name: String, _server: Watched },
}

impl Display {
    /// Returns `None` when there is neither a screen nor Xvfb.
    pub fn open() -> Result<Option<Self>> {
        if is_present() {
            return Ok(Some(Self::Real));
        }
        let Some(xvfb) = process::on_path("Xvfb").into_iter().next() else {
            return Ok(None);
        };
        // The server picks a free number, and prints it when it is ready.
        let mut command = Command::new(xvfb);
        command.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1920x1080x24".split(' '));
        let mut server = Watched::start(command, Duration::from_secs(60))?;
        loop {
            let line = server.next_line()?.context("Xvfb did not start")?;
            if let Ok(number) = line.parse::<u32>() {
                return Ok(Some(Self::Virtual {
                    name: format!(":{number}"),
                    _server: server,
                }));
            }
        }
    }

    /// Makes `command` open its windows here.
    pub fn attach(&self, command: &mut Command) {
        if let Self::Virtual { name, .. } = self {
            command.env("DISPLAY", name);
        }
    }
}
