//! Checks the libraries in the zip of `cargo xtask package --all`.

use std::fs::File;
use std::io::Read;

use anyhow::Result;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol, SymbolKind};
use xtask::platform::{Platform, System};
use xtask::{addon, cross, package};
use zip::ZipArchive;

const ENTRY_POINT: &str = "gdext_rust_init";

#[test]
fn the_zip_holds_a_stripped_library_with_one_export_for_each_platform() -> Result<()> {
    let mut zip = ZipArchive::new(File::open(package::zip_all()?)?)?;
    for platform in Platform::without_sdk() {
        let mut bytes = Vec::new();
        let path = format!("{}/bin/{}", addon::FOLDER, platform.shipped_file());
        zip.by_name(&path)?.read_to_end(&mut bytes)?;
        println!("{platform}: {:.1} MB", bytes.len() as f64 / 1e6);
        let library = object::File::parse(&*bytes)?;
        assert_eq!(
            own_exports(platform, &library)?,
            [ENTRY_POINT],
            "{platform}"
        );
        assert!(!library.has_debug_symbols(), "{platform}");
        let (text, checkout) = (String::from_utf8_lossy(&bytes), xtask::repo::root());
        assert!(!text.contains(".cargo/registry"), "{platform}");
        assert!(!text.contains(&*checkout.to_string_lossy()), "{platform}");
        let mut names = library.symbols().filter_map(|symbol| symbol.name().ok());
        assert_eq!(
            names.find(|name| name.contains("shamble")),
            None,
            "{platform}"
        );
        match platform.system {
            System::Linux => check_glibc(&bytes)?,
            System::Windows => check_dlls(&library)?,
            _ => {}
        }
    }
    Ok(())
}

/// Lists the library's exports. On the web it leaves out what Emscripten's loader needs: its own
/// functions and two of godot-rust's tables.
fn own_exports(platform: Platform, library: &object::File) -> Result<Vec<String>> {
    let mut names: Vec<String> = match platform.system {
        System::Web => (library
            .symbols()
            .filter(|it| it.kind() != SymbolKind::File && !it.is_undefined()))
        .map(|symbol| Ok(symbol.name()?.to_owned()))
        .collect::<Result<_>>()?,
        _ => (library.exports()?.iter())
            .map(|export| String::from_utf8_lossy(export.name()).into_owned())
            .collect(),
    };
    let is_for_loader = |name: &str| name.starts_with("__wasm_") || name.ends_with("_REGISTRY");
    names.retain(|name| platform.system != System::Web || !is_for_loader(name));
    let plain = names.iter().map(|name| name.trim_start_matches('_'));
    Ok(plain.map(str::to_owned).collect())
}

fn check_glibc(bytes: &[u8]) -> Result<()> {
    let library = ElfFile64::<Endianness>::parse(bytes)?;
    let (sections, endian) = (library.elf_section_table(), library.endian());
    let versions = sections.versions(endian, bytes)?.unwrap_or_default();
    let numbers = |text: &str| {
        text.split('.')
            .map(|it| it.parse().unwrap())
            .collect::<Vec<u32>>()
    };
    let mut needed = Vec::new();
    for symbol in library.dynamic_symbols() {
        let version = versions.version(versions.version_index(endian, symbol.index()))?;
        let name = version.map(|it| String::from_utf8_lossy(it.name()));
        needed.extend(name.and_then(|name| name.strip_prefix("GLIBC_").map(numbers)));
    }
    let newest = needed.into_iter().max().expect("it uses glibc");
    assert!(
        newest <= numbers(cross::OLDEST_GLIBC),
        "it needs {newest:?}"
    );
    Ok(())
}

/// The library must not need a compiler's runtime DLLs, because players do not have them.
fn check_dlls(library: &object::File) -> Result<()> {
    for import in library.imports()? {
        let dll = String::from_utf8_lossy(import.library()).to_lowercase();
        assert!(
            !dll.starts_with("lib") && !dll.starts_with("vcruntime"),
            "it needs {dll}"
        );
    }
    Ok(())
}
