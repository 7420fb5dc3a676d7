# shellcheck shell=bash
# Sourced by the other tools: installs what is missing from Debian or Ubuntu.

BUILD_PACKAGES=(build-essential cmake ninja-build pkg-config git bubblewrap libglib2.0-dev
    libgit2-dev libsqlite3-dev libjansson-dev libdw-dev libseccomp-dev zlib1g-dev libzstd-dev
    libarchive-dev libcurl4-openssl-dev libmicrohttpd-dev libpq-dev nettle-dev libxml2-dev)

# Installs the packages that afid's build needs, and those named.
install_packages() {
    local missing=() package as_root=()
    for package in "${BUILD_PACKAGES[@]}" "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    # One unreachable source must not stop us: a package that is really missing fails below.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_and_install SOURCE BUILD PREFIX [CMAKE-OPTION...]
build_and_install() {
    cmake -S "$1" -B "$2" -G Ninja "${@:4}" >/dev/null
    cmake --build "$2" >"$2/build.log" || { cat "$2/build.log"; return 1; }
    cmake --install "$2" --prefix "$3" >/dev/null
}
