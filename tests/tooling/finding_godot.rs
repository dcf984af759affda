//! Tests the search for Godot. Shell scripts stand in for Godot's versions, and a loopback server
//! stands in for its release page.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::{self, JoinHandle};

use anyhow::Result;
use sha2::{Digest, Sha512};
use xtask::godot::{Release, Search, Source};
use xtask::{files, process};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

fn script(version: &str) -> String {
    format!("#!/bin/sh\necho {version}\n")
}

fn program(folder: &Path, version: &str) -> Result<PathBuf> {
    let (source, path) = (folder.join("source"), folder.join(version));
    fs::write(&source, script(version))?;
    fs::set_permissions(&source, Permissions::from_mode(0o755))?;
    // A file that this process wrote may still be open in another test's child process, and would
    // then fail to start. A copy made by `cp` avoids that.
    process::run(Command::new("cp").arg(source).arg(&path))?;
    Ok(path)
}

fn search(folder: &Path, releases: &str) -> Search {
    Search {
        chosen: None,
        candidates: Vec::new(),
        cache: folder.join("cache"),
        source: Source::Releases(releases.into()),
    }
}

/// Returns a search that fails if it has to install Godot.
fn search_without_source(folder: &Path) -> Search {
    search(folder, &format!("file://{}/nothing", folder.display()))
}

fn archive() -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let executable = SimpleFileOptions::default().unix_permissions(0o755);
    zip.start_file(Release::for_this_system().program, executable)?;
    zip.write_all(script("4.6.3.stable.official").as_bytes())?;
    Ok(zip.finish()?.into_inner())
}

/// Serves the checksum of `listed` and then `archive`. The thread returns the requested paths.
fn serve(listed: &[u8], archive: Vec<u8>) -> Result<(String, JoinHandle<Result<Vec<String>>>)> {
    let digest = Sha512::digest(listed);
    let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let name = Release::for_this_system().archive;
    let checksums = format!("0123  {name}.other\n{digest}  {name}\n");
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = format!("http://{}", listener.local_addr()?);
    let answer = move |body: Vec<u8>| {
        let (mut stream, _) = listener.accept()?;
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        write!(
            stream,
            "HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n",
            body.len()
        )?;
        stream.write_all(&body)?;
        Ok(head[0].split(' ').nth(1).unwrap_or_default().to_owned())
    };
    let bodies = [checksums.into_bytes(), archive];
    Ok((
        address,
        thread::spawn(|| bodies.into_iter().map(answer).collect()),
    ))
}

#[test]
fn the_chosen_godot_comes_before_those_on_the_path() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut search = search_without_source(folder.path());
    search.chosen = Some(program(folder.path(), "4.4.stable")?);
    search.candidates = vec![program(folder.path(), "4.6.stable")?];
    assert_eq!(search.run()?.version(), (4, 4));
    Ok(())
}

#[test]
fn choosing_godot_3_is_an_error_that_says_what_is_needed() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut search = search_without_source(folder.path());
    search.chosen = Some(program(folder.path(), "3.5.2.stable")?);
    let error = format!("{:#}", search.run().unwrap_err());
    assert!(
        error.contains("is Godot 3.5.2.stable, and Shamble needs 4.4 or later"),
        "{error}"
    );
    Ok(())
}

#[test]
fn old_versions_and_other_programs_on_the_path_are_passed_over() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut search = search_without_source(folder.path());
    for version in ["3.6.stable", "hello", "4.3.stable", "4.10.stable"] {
        search.candidates.push(program(folder.path(), version)?);
    }
    assert_eq!(search.run()?.version(), (4, 10));
    Ok(())
}

#[test]
fn the_release_is_downloaded_once() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (address, server) = serve(&archive()?, archive()?)?;
    let search = search(folder.path(), &address);
    let godot = search.run()?;
    assert!(godot.program().starts_with(&search.cache));
    let names = ["SHA512-SUMS.txt".into(), Release::for_this_system().archive];
    let asked_for = server.join().unwrap()?;
    assert_eq!(asked_for, names.map(|name| format!("/4.6.3-stable/{name}")));
    assert_eq!(search.run()?.program(), godot.program());
    Ok(())
}

#[test]
fn a_download_with_the_wrong_checksum_installs_nothing() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (address, _server) = serve(b"another archive", archive()?)?;
    let search = search(folder.path(), &address);
    let error = format!("{:#}", search.run().unwrap_err());
    assert!(error.contains("does not match its checksum"), "{error}");
    assert_eq!(files::list(&search.cache)?, ["install.lock"]);
    Ok(())
}

#[test]
fn a_failed_download_says_how_to_do_without() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let error = search_without_source(folder.path()).run().unwrap_err();
    assert!(error.to_string().contains("set GODOT4_BIN"), "{error}");
    Ok(())
}
