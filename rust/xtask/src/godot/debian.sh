#!/usr/bin/env bash
# Unpacks Debian testing's Godot, its export templates and Mesa into the folder given.
set -euo pipefail
# shellcheck source=rust/xtask/src/godot/unpack.sh
source "$(dirname "$0")/unpack.sh"

folder=$1

# These libraries have run paths of their own, which would override the program's.
clear_run_paths() {
  local library
  cp -a "$lib"/pulseaudio/*.so "$lib"
  for library in "$lib"/libpulse*.so* "$lib"/libLLVM*.so*; do
    [[ -L $library ]] || "${patchelf[@]}" --remove-rpath "$library"
  done
}

# The system's Mesa does not work with these libraries, so the launcher selects the unpacked one. It
# also offers the system's NVIDIA driver.
write_launcher() {
  mkdir -p "$folder/bin"
  cat >"$folder/bin/partial" <<LAUNCHER
#!/bin/sh
export LIBGL_DRIVERS_PATH="$lib/dri"
export VK_DRIVER_FILES="$root/usr/share/vulkan/icd.d:/usr/share/vulkan/icd.d/nvidia_icd.json"
exec "$root/usr/bin/godot" "\$@"
LAUNCHER
  chmod +x "$folder/bin/partial"
  "$folder/bin/partial" --version
  mv "$folder/bin/partial" "$folder/bin/godot"
}

{
  unpack "$folder" forky godot godot-template-debug godot-template-release \
    libgl1 libglx-mesa0 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers
  clear_run_paths
  relink "$root"/usr/bin/godot*
  write_launcher
} >&2
