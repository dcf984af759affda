#!/usr/bin/env bash
# Unpacks Debian testing's Godot, its export templates and Mesa into the folder given, with every
# library that they need. It needs no root and changes nothing outside that folder.
set -euo pipefail

folder=$1
apt=$folder/apt
root=$folder/root
lib=$root/usr/lib/$(uname -m)-linux-gnu
suite=forky
packages=(godot godot-template-debug godot-template-release patchelf
          libgl1 libglx-mesa0 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers)

# shellcheck disable=SC2016 # apt expands $(REPO_URI) itself.
find_mirror() {
  local codename
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # The first form needs package lists, which a new system may not have fetched yet.
  {
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian'
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" 'Component: main'
  } | sed -n 1p
}

unpack() {
  local mirror
  mirror=$(find_mirror)
  [[ -n $mirror ]] || { echo "apt has no Debian source" >&2; exit 1; }

  # Told that nothing is installed, apt fetches all that the packages need, the C library too.
  mkdir -p "$apt"/{lists,cache/archives}/partial "$apt/none" "$root"
  : >"$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$apt/sources.list"
  local options=(-o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts="$apt/none"
                 -o Dir::State::Lists="$apt/lists" -o Dir::State::status="$apt/status"
                 -o Dir::Cache="$apt/cache" -o Debug::NoLocking=true
                 -o APT::Sandbox::User="$(id -un)")
  [[ -t 2 ]] || options+=(-qq)
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --yes --download-only --no-install-recommends "${packages[@]}"
  for package in "$apt"/cache/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  rm -r "$apt"
}

# A path inside the program, unlike LD_LIBRARY_PATH, does not reach the programs that it starts.
relink() {
  local loader
  loader=$(find "$lib" -maxdepth 1 -name 'ld-linux*.so*' -print -quit)
  local patchelf=("$loader" --library-path "$lib" "$root/usr/bin/patchelf")
  cp -a "$lib"/pulseaudio/*.so "$lib"
  # These have run paths of their own, which would hide the program's.
  for library in "$lib"/libpulse*.so* "$lib"/libLLVM*.so*; do
    [[ -L $library ]] || "${patchelf[@]}" --remove-rpath "$library"
  done
  for program in "$root"/usr/bin/godot*; do
    "${patchelf[@]}" --set-interpreter "$loader" "$program"
    "${patchelf[@]}" --force-rpath --set-rpath "$lib" "$program"
  done
}

# The system's Mesa does not fit these libraries, but a vendor's own driver is still offered.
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
  unpack
  relink
  write_launcher
} >&2
