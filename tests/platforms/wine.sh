#!/usr/bin/env bash
# wine.sh FOLDER: unpacks Debian 13's Wine, as FOLDER/bin/wine. Debian 12's lacks a DLL that Rust
# needs. It takes MinGW's zlib from the same suite.
set -euo pipefail
# shellcheck source=rust/xtask/src/godot/unpack.sh
source "$(dirname "$0")/../../rust/xtask/src/godot/unpack.sh"

folder=$1
unpack "$folder" trixie wine64
programs=$root/usr/lib/wine
relink "$programs"/wine{64,server64}
sed -i "s|/usr/lib/wine|$programs|g" "$programs/wineserver"
ln -sfn . "$root/usr/share/wine/wine"

mkdir -p "$folder/bin" "$folder/prefix/drive_c/windows/system32"
cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$folder/prefix/drive_c/windows/system32"
cat >"$folder/bin/partial" <<LAUNCHER
#!/bin/sh
export WINEPREFIX="$folder/prefix" WINESERVER="$programs/wineserver64" WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree,mshtml=" XDG_RUNTIME_DIR="$folder"
exec "$programs/wine64" "\$@"
LAUNCHER
chmod +x "$folder/bin/partial"
"$folder/bin/partial" wineboot --init
mv "$folder/bin/partial" "$folder/bin/wine"
