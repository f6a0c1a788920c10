# shellcheck shell=bash
# Debian's registry is unpacked rather than installed: its package would start a service
# that listens on every address.
export PATH=$WASMADA_TOOLS/registry/usr/bin:$PATH
if ! have docker-registry; then
    have apt-get || fail "install the CNCF's registry as docker-registry on PATH"
    say "unpacking docker-registry"
    mkdir -p "$WASMADA_TOOLS/registry"
    (
        cd "$WASMADA_TOOLS/registry" || exit
        if ! apt-get download -qq docker-registry 2>/dev/null; then
            if [[ $EUID == 0 ]]; then apt-get update -qq; else sudo apt-get update -qq; fi
            apt-get download -qq docker-registry
        fi
        dpkg-deb --extract docker-registry_*.deb .
        rm docker-registry_*.deb
    ) >&2
fi
have oras || conda_install oras oras
