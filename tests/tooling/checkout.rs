//! Tests the last commit through a git URL, as a user would get it.

use anyhow::Result;
use xtask::{files, process, repo};

pub fn url() -> String {
    let root = repo::root().to_string_lossy().replace('\\', "/");
    format!("file:///{}", root.trim_start_matches('/'))
}

#[test]
fn the_core_works_as_a_git_dependency() -> Result<()> {
    const MAIN: &str = r#"
        use shamble_core::grid::{Grid, Region};

        fn main() {
            let region = Region::new((0, 0).into(), (3, 1).into()).unwrap();
            let grid = Grid::from_fn(region, |cell| cell.x == 1);
            print!("{:?}", region.cells().map(|cell| grid.is_solid(cell)).collect::<Vec<_>>());
        }
    "#;
    let user = tempfile::tempdir()?;
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n\
         [dependencies]\nshamble-core = {{ git = {:?} }}\n",
        url()
    );
    files::write(&user.path().join("Cargo.toml"), manifest)?;
    files::write(&user.path().join("src/main.rs"), MAIN)?;
    let mut cargo = repo::cargo();
    cargo.current_dir(&user);
    cargo.env("CARGO_TARGET_DIR", repo::target().join("tooling/dependent"));
    // One instruction set and no debug information compile in half the time.
    let flags = ["sse4_2", "avx2", "avx512"].map(|level| format!("--cfg disable_dispatch_{level}"));
    cargo
        .env("RUSTFLAGS", flags.join(" "))
        .env("CARGO_PROFILE_DEV_DEBUG", "0");
    assert_eq!(process::stdout(cargo.arg("run"))?, "[false, true, false]");
    let lock = files::read(&user.path().join("Cargo.lock"))?;
    assert!(!lock.contains("godot"), "the core needs no engine");
    Ok(())
}
