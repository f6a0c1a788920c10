# shellcheck shell=bash
# What the tasks share. Each tool that they install goes into one folder, outside the checkout.
set -euo pipefail

export WASMADA_TOOLS=${WASMADA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wasmada-tools}
GUEST_TARGET=wasm32-unknown-unknown
# shellcheck disable=SC2034 # the tasks use it
GUESTS=target/$GUEST_TARGET/guest

say() { echo "==> $*" >&2; }
fail() { echo "error: $*" >&2 && exit 1; }
have() { command -v "$1" >/dev/null; }

# conda_install NAME PACKAGE...: installs from conda-forge, once, and puts the programs on PATH.
conda_install() {
    local prefix=$WASMADA_TOOLS/$1
    if [[ $(cat "$prefix/.packages" 2>/dev/null) != "${*:2}" ]]; then
        have micromamba || fail "installing ${*:2} needs micromamba on PATH"
        say "installing ${*:2}"
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2
        echo "${*:2}" >"$prefix/.packages"
    fi
    export PATH=$prefix/bin:$PATH
}

# apt_install PROGRAM PACKAGE: installs Debian's package unless the program is there.
apt_install() {
    have "$1" && return
    have apt-get || fail "install $2, which provides $1"
    say "installing $2"
    local root=(env DEBIAN_FRONTEND=noninteractive)
    [[ $EUID == 0 ]] || root=(sudo "${root[@]}")
    "${root[@]}" apt-get update -qq >&2
    "${root[@]}" apt-get install -y -qq --no-install-recommends "$2" >&2
}

# apt_unpack PROGRAM PACKAGE: puts a program of Debian's on PATH without installing the
# package, which would start its service.
apt_unpack() {
    local prefix=$WASMADA_TOOLS/$2
    export PATH=$prefix/usr/bin:$PATH
    have "$1" && return
    have apt-get || fail "install $2, which provides $1"
    say "unpacking $2"
    mkdir -p "$prefix"
    (
        cd "$prefix"
        if ! apt-get download -qq "$2" 2>/dev/null; then
            if [[ $EUID == 0 ]]; then apt-get update -qq; else sudo apt-get update -qq; fi
            apt-get download -qq "$2"
        fi
        dpkg-deb --extract "$2"_*.deb .
        rm "$2"_*.deb
    ) >&2
}

has_std() { [[ -d $(rustc --print target-libdir --target "$1") ]]; }

# use_rust_for TARGET NAME PACKAGE: puts a Rust for a target on PATH, if need be conda-forge's with
# a further package. Call it in a subshell: it may not be the host's.
use_rust_for() {
    has_std "$1" && return
    # Where rustup cannot reach its server, it hangs rather than fails.
    if [[ ! -d $WASMADA_TOOLS/$2 ]] && have rustup; then
        local bounded=()
        have timeout && bounded=(timeout 120)
        "${bounded[@]}" rustup target add "$1" >&2 && return
    fi
    conda_install "$2" rust=1.96.0 "$3=1.96.0"
}

use_guest_rust() { use_rust_for $GUEST_TARGET guest-rust "rust-std-$GUEST_TARGET"; }

# pathless_cargo FLAGS... -- ARGS...: runs Cargo with these flags for rustc. What it builds holds no
# path of this machine.
pathless_cargo() {
    local flags=() registry
    while [[ $1 != -- ]]; do flags+=("$1") && shift; done
    flags+=(
        "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=crates"
        "--remap-path-prefix=$(rustc --print sysroot)=rust"
    )
    for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
        flags+=("--remap-path-prefix=$registry=crates")
    done
    CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") cargo "${@:2}"
}

# guest_cargo COMMAND ARGS...: runs Cargo for guests. Each cdylib is linked as a component.
guest_cargo() (
    use_guest_rust
    pathless_cargo -Clinker=wasm-component-ld -- "$1" --target-dir target --target $GUEST_TARGET --profile guest "${@:2}"
)

# peer_go ARGS...: runs Go in tests/peer. Building and vetting share these flags, and so what they compile.
peer_go() (
    have go || conda_install go go-nocgo
    cd tests/peer
    CGO_ENABLED=0 GOFLAGS="$(go env GOFLAGS) -gcflags=all=-dwarf=false" go "$@"
)

# The names of the folders in one.
names_in() { local path && for path in "$1"/*/; do basename "$path"; done; }
