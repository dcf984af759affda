//! The platforms that the library is built for.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Windows,
    Macos,
    Web,
    Android,
    Ios,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    /// This is the name that shamble.gdextension uses.
    pub name: &'static str,
    /// This is Rust's target triple.
    pub triple: &'static str,
    pub system: System,
}

impl Platform {
    pub const ALL: [Self; 8] = [
        Self::new("linux.x86_64", "x86_64-unknown-linux-gnu", System::Linux),
        Self::new("linux.arm64", "aarch64-unknown-linux-gnu", System::Linux),
        Self::new("windows.x86_64", "x86_64-pc-windows-gnu", System::Windows),
        Self::new("macos.x86_64", "x86_64-apple-darwin", System::Macos),
        Self::new("macos.arm64", "aarch64-apple-darwin", System::Macos),
        Self::WEB,
        Self::new("android.arm64", "aarch64-linux-android", System::Android),
        Self::new("ios.arm64", "aarch64-apple-ios", System::Ios),
    ];
    pub const WEB: Self = Self::new("web.wasm32", "wasm32-unknown-emscripten", System::Web);

    const fn new(name: &'static str, triple: &'static str, system: System) -> Self {
        Self {
            name,
            triple,
            system,
        }
    }

    /// Returns the platforms that need no vendor's SDK, and so build on any machine.
    pub fn without_sdk() -> impl Iterator<Item = Self> {
        let needs_sdk = |it: &Self| matches!(it.system, System::Android | System::Ios);
        Self::ALL.into_iter().filter(move |it| !needs_sdk(it))
    }

    /// Returns the library's file name as cargo writes it.
    pub fn built_file(self) -> String {
        let (prefix, suffix) = self.affixes();
        format!("{prefix}shamble{suffix}")
    }

    /// Returns the library's file name in the addon.
    pub fn shipped_file(self) -> String {
        let (prefix, suffix) = self.affixes();
        format!("{prefix}shamble.{}{suffix}", self.name)
    }

    fn affixes(self) -> (&'static str, &'static str) {
        match self.system {
            System::Linux | System::Android => ("lib", ".so"),
            System::Macos | System::Ios => ("lib", ".dylib"),
            System::Windows => ("", ".dll"),
            System::Web => ("", ".wasm"),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl FromStr for Platform {
    type Err = String;

    /// Accepts either the platform's name or its target triple.
    fn from_str(text: &str) -> Result<Self, String> {
        let found = (Self::ALL.into_iter()).find(|it| [it.name, it.triple].contains(&text));
        let names = Self::ALL.map(|it| it.name).join(", ");
        found.ok_or_else(|| format!("`{text}` is none of {names}"))
    }
}
