//! Installs Godot from its official release.

use std::env::consts::OS;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha512};
use zip::ZipArchive;

use super::ARCHITECTURE;
use crate::{files, process};

const VERSION: &str = "4.6.3-stable";
const CHECKSUMS: &str = "SHA512-SUMS.txt";

/// Names the files of one platform's download.
pub struct Release {
    pub archive: String,
    /// The program's path inside the archive.
    pub program: String,
}

impl Release {
    pub fn for_this_system() -> Self {
        let stem = match (OS, ARCHITECTURE) {
            ("windows", "arm64") => "windows_arm64".into(),
            ("windows", _) => "win64".into(),
            ("macos", _) => "macos.universal".into(),
            _ => format!("linux.{ARCHITECTURE}"),
        };
        let stem = format!("Godot_v{VERSION}_{stem}");
        let (archive, program) = match OS {
            // Only the console program passes Godot's output on.
            "windows" => (format!("{stem}.exe.zip"), format!("{stem}_console.exe")),
            "macos" => (
                format!("{stem}.zip"),
                "Godot.app/Contents/MacOS/Godot".into(),
            ),
            _ => (format!("{stem}.zip"), stem),
        };
        Self { archive, program }
    }

    /// Unpacks Godot under `cache` unless it is there, and returns the program.
    pub(super) fn install(&self, releases: &str, cache: &Path) -> Result<PathBuf> {
        let folder = cache.join(format!("godot-{VERSION}"));
        let program = folder.join(&self.program);
        if program.is_file() {
            return Ok(program);
        }
        eprintln!("Installing Godot {VERSION} into {}", folder.display());
        // The download is moved to its final folder only once it is verified and complete.
        let work = tempfile::tempdir_in(cache)?;
        let fetch = |name: &str, progress: &str| -> Result<PathBuf> {
            let file = work.path().join(name);
            let mut curl = Command::new("curl");
            curl.args(["--fail", "--location", "--show-error", progress]);
            curl.args(["--connect-timeout", "30", "--speed-time", "60", "--output"]);
            let address = format!("{}/{VERSION}/{name}", releases.trim_end_matches('/'));
            process::run(curl.arg(&file).arg(address)).map(|()| file)
        };
        let checksums = files::read(&fetch(CHECKSUMS, "--silent")?)?;
        let archive = fs::read(fetch(&self.archive, "--progress-bar")?)?;
        self.verify(&archive, &checksums)?;
        let unpacked = work.path().join("unpacked");
        ZipArchive::new(Cursor::new(archive))?.extract(&unpacked)?;
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::rename(unpacked, folder)?;
        Ok(program)
    }

    fn verify(&self, archive: &[u8], checksums: &str) -> Result<()> {
        let name = &self.archive;
        let mut entries = checksums.lines().filter_map(|line| line.split_once(' '));
        let (expected, _) = entries
            .find(|(_, listed)| listed.trim() == name)
            .with_context(|| format!("{CHECKSUMS} does not list {name}"))?;
        let digest = Sha512::digest(archive);
        let actual: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        ensure!(actual == expected, "{name} does not match its checksum");
        Ok(())
    }
}
