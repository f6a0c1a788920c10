# shellcheck shell=bash
# The files of the image. `./x image` and the Dockerfile both make them with this.

own_platform() {
    case $(uname -sm) in
    "Linux x86_64") echo amd64 ;;
    "Linux aarch64") echo arm64 ;;
    *) fail "the image is built on Linux, on amd64 or arm64; elsewhere use deploy/Dockerfile" ;;
    esac
}

target_of() {
    if [[ $1 == amd64 ]]; then echo x86_64-unknown-linux-gnu; else echo aarch64-unknown-linux-gnu; fi
}

# static_cargo PLATFORM COMMAND ARGS...: runs Cargo as for the image. The host is linked statically
# to glibc, whose allocator it so keeps, and holds no path of this machine.
static_cargo() (
    local target flags=(-Ctarget-feature=+crt-static "--remap-path-prefix=$PWD=.")
    target=$(target_of "$1")
    # There a static program has a fixed address anyway, and glibc's code reaches only the first
    # 4,096 entries of the table that position-independent code would fill.
    [[ $1 != arm64 ]] || flags+=(-Crelocation-model=static)
    # So that the registry's folder exists, to be left out of the paths.
    cargo fetch --quiet --locked --target "$target"
    if [[ $1 != "$(own_platform)" ]]; then
        local compiler=${target/-unknown/}-gcc
        apt_install "$compiler" "crossbuild-essential-$1"
        use_rust_for "$target" cross-rust rust-src
        has_std "$target" || export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
        flags+=("-Clinker=$compiler")
        export "CC_${target//-/_}=$compiler"
    fi
    pathless_cargo "${flags[@]}" -- "$2" --locked --target "$target" --target-dir target/static "${@:3}"
)

# fill_root BINARY FOLDER
fill_root() (
    export LC_ALL=C
    apt_install update-ca-certificates ca-certificates
    tasks/plugins
    install -D --mode=755 "$1" "$2/usr/local/bin/wasmada"
    for plugin in $(names_in plugins/catalog); do
        install -D --mode=644 "target/plugins/$plugin.wasm" "$2/usr/share/wasmada/catalog/$plugin.wasm"
    done
    install -D --mode=644 LICENSE "$2/usr/share/doc/wasmada/LICENSE"
    # Mozilla's list alone, without any authority that this machine has been given.
    awk 1 /usr/share/ca-certificates/mozilla/*.crt | install -D --mode=644 /dev/stdin "$2/etc/ssl/certs/ca-certificates.crt"
    install -d --mode=1777 "$2/tmp"
)

# make_root PLATFORM FOLDER
make_root() {
    static_cargo "$1" build --release --package wasmada
    fill_root "target/static/$(target_of "$1")/release/wasmada" "$2"
}
