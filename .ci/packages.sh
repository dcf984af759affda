# shellcheck shell=bash

# install_packages PACKAGE... installs the packages with apt, unless all are installed already.
install_packages() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null |
       grep --count '^installed') -lt $# ]] || return 0
  [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "$@" >/dev/null
}
