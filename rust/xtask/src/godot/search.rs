//! Decides which Godot to use.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use super::{Godot, Release, debian};
use crate::{process, repo};

const OFFICIAL_RELEASES: &str = "https://github.com/godotengine/godot-builds/releases/download";

/// Says where to get Godot when the user has none.
pub enum Source {
    /// Godot comes from the packages of Debian testing, through the system's own mirror.
    Debian,
    /// Godot comes from the official releases under this URL.
    Releases(String),
}

/// Lists the places to look for Godot, in order.
pub struct Search {
    /// This is the program that the user chose. The search fails if it is not usable.
    pub chosen: Option<PathBuf>,
    /// The first of these programs that is a usable Godot is taken.
    pub candidates: Vec<PathBuf>,
    pub cache: PathBuf,
    pub source: Source,
}

impl Search {
    pub fn from_environment() -> Self {
        let mut candidates = ["godot4", "godot", "godot3"].map(process::on_path).concat();
        let bundle = Path::new("/Applications/Godot.app/Contents/MacOS/Godot");
        candidates.extend(bundle.is_file().then(|| bundle.to_owned()));
        Self {
            chosen: repo::setting("GODOT4_BIN").map(|name| {
                let found = process::on_path(&name).into_iter().next();
                found.unwrap_or(name.into())
            }),
            candidates,
            cache: repo::cache(),
            source: match repo::setting("SHAMBLE_GODOT_MIRROR") {
                Some(address) => Source::Releases(address),
                None if debian::is_this_system() => Source::Debian,
                None => Source::Releases(OFFICIAL_RELEASES.into()),
            },
        }
    }

    pub fn run(&self) -> Result<Godot> {
        if let Some(program) = &self.chosen {
            return Godot::at(path::absolute(program)?).context("GODOT4_BIN");
        }
        for program in &self.candidates {
            match Godot::at(program.clone()) {
                Ok(godot) => return Ok(godot),
                Err(error) => eprintln!("note: {error:#}"),
            }
        }
        self.install().and_then(Godot::at).context(
            "cannot install Godot; get 4.4 or later from godotengine.org and set GODOT4_BIN to it",
        )
    }

    fn install(&self) -> Result<PathBuf> {
        // Two commands at once would otherwise unpack into the same folder.
        fs::create_dir_all(&self.cache)?;
        let lock = File::create(self.cache.join("install.lock"))?;
        lock.lock()?;
        match &self.source {
            Source::Debian => debian::install(&self.cache),
            Source::Releases(address) => Release::for_this_system().install(address, &self.cache),
        }
    }
}
