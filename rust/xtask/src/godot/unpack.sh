# shellcheck shell=bash
# These functions unpack programs from a Debian suite other than the system's, with every library
# that they need. They need no root, and change nothing outside the folder given.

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

# open_suite FOLDER deb|deb-src SUITE sets `apt_get` to an apt-get that works only in FOLDER.
open_suite() {
  local apt=$1 mirror
  mirror=$(find_mirror)
  [[ -n $mirror ]] || { echo "apt has no Debian source" >&2; exit 1; }

  # An empty status file makes apt fetch every dependency, including the C library.
  mkdir -p "$apt"/{lists,cache/archives}/partial "$apt/none"
  : >"$apt/status"
  echo "$2 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $3 main" \
    >"$apt/sources.list"
  apt_get=(apt-get -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts="$apt/none"
           -o Dir::State::Lists="$apt/lists" -o Dir::State::status="$apt/status"
           -o Dir::Cache="$apt/cache" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  [[ -t 2 ]] || apt_get+=(-qq)
  "${apt_get[@]}" update
}

# unpack FOLDER SUITE PACKAGE... fills FOLDER/root, and sets `root`, `lib`, `loader` and `patchelf`.
unpack() {
  local apt=$1/apt package
  root=$1/root
  lib=$root/usr/lib/$(uname -m)-linux-gnu
  open_suite "$apt" deb "$2"
  "${apt_get[@]}" install --yes --download-only --no-install-recommends patchelf "${@:3}"
  mkdir -p "$root"
  for package in "$apt"/cache/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  rm -r "$apt"
  loader=$(find "$lib" -maxdepth 1 -name 'ld-linux*.so*' -print -quit)
  patchelf=("$loader" --library-path "$lib" "$root/usr/bin/patchelf")
}

# relink PROGRAM... makes the programs use the unpacked libraries. Unlike LD_LIBRARY_PATH, a path
# inside a program is not inherited by the programs that it starts.
relink() {
  local program
  for program in "$@"; do
    "${patchelf[@]}" --set-interpreter "$loader" "$program"
    "${patchelf[@]}" --force-rpath --set-rpath "$lib" "$program"
  done
}
