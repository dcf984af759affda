#!/usr/bin/env bash
# templates.sh FOLDER web|windows: builds a trimmed export template from Debian's source of Godot,
# as FOLDER/web.zip or FOLDER/windows.exe. It is for tests only: it is not optimised, and has no
# certificates. The web needs `emcc` on PATH, and Windows needs MinGW.
set -euo pipefail
shopt -s extglob
# shellcheck source=rust/xtask/src/godot/unpack.sh
source "$(dirname "$0")/../../rust/xtask/src/godot/unpack.sh"

folder=$1
source=$folder/godot
third_party=$source/thirdparty

# extract PACKAGE FOLDER [TAR OPTION...]: unpacks the upstream part of a source package.
extract() {
  mkdir -p "$folder/downloads" "$2"
  # A mirror may lack Debian's own patches, which are not needed. tar fails if the rest is missing.
  (cd "$folder/downloads" && "${apt_get[@]}" source --download-only --tar-only "$1") || true
  tar --extract --file "$folder/downloads/$1"_*.orig.tar.@(gz|xz|bz2) --directory "$2" \
    --strip-components=1 --wildcards "${@:3}"
}

# Debian's source of Godot leaves out the libraries that Debian packages separately.
fetch_source() {
  open_suite "$folder/apt" deb-src forky
  extract godot "$source"
  extract zlib "$third_party/zlib"
  extract libzstd "$third_party/zstd" --strip-components=2 '*/lib'
  extract brotli "$third_party/brotli" --strip-components=2 '*/c/common' '*/c/dec' '*/c/include'
  extract freetype "$third_party/freetype"
  extract libwebp "$third_party/libwebp"
  extract mbedtls "$third_party/mbedtls" '*/include' '*/library'
  # Godot's build lists libpng's files by name, and they match the version in trixie.
  open_suite "$folder/apt" deb-src trixie
  extract libpng1.6 "$third_party/libpng"
  cp "$third_party"/libpng/{scripts/pnglibconf.h.prebuilt,pnglibconf.h}
  mkdir -p "$third_party/certs"
  : >"$third_party/certs/ca-bundle.crt"
  {
    echo '#include <limits.h>'
    printf '#define MBEDTLS_%s\n' AES_C BASE64_C CIPHER_MODE_CBC CIPHER_MODE_CFB CTR_DRBG_C \
      ENTROPY_C MD_C PLATFORM_C MD5_C SHA1_C SHA256_C NO_DEFAULT_ENTROPY_SOURCES NO_PLATFORM_ENTROPY
  } >"$third_party/mbedtls/include/godot_core_mbedtls_config.h"
  printf '#include "%s.c"\n' platform platform_util \
    >"$third_party/mbedtls/library/godot_core_mbedtls_platform.c"
  # Debian's Godot uses the system's ENet, so the module compiles that library's source itself.
  extract enet "$third_party/enet"
  cp -r "$third_party/enet/include/enet" "$source"
  {
    echo '#define HAS_SOCKLEN_T'
    printf '#include "thirdparty/enet/%s.c"\n' callbacks compress host list packet peer protocol \
      unix win32
  } >"$source/modules/enet/library.cpp"
  python3 -m venv "$folder/scons"
  "$folder/scons/bin/pip" install --quiet scons
  rm -r "$folder"/{apt,downloads}
  touch "$source/complete"
}

build() {
  "$folder/scons/bin/scons" --directory "$source" --jobs "${JOBS:-$(nproc)}" --silent \
    target=template_release optimize=none lto=none debug_symbols=no scu_build=yes warnings=no \
    builtin_certs=no vulkan=no disable_xr=yes disable_navigation_{2d,3d}=yes \
    builtin_enet=no modules_enabled_by_default=no module_{csg,enet,multiplayer}_enabled=yes \
    module_{gdscript,gridmap,freetype,text_server_fb,webp,godot_physics_{2d,3d}}_enabled=yes "$@"
}

[[ -e $source/complete ]] || fetch_source
case $2 in
  web)
    build platform=web dlink_enabled=yes threads=no
    cp "$source"/bin/godot.web.template_release.*.zip "$folder/web.zip"
    ;;
  windows)
    build platform=windows arch=x86_64 use_mingw=yes d3d12=no sdl=no accesskit=no
    cp "$source/bin/godot.windows.template_release.x86_64.exe" "$folder/windows.exe"
    ;;
esac
