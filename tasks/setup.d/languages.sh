# shellcheck shell=bash
# The toolchains that `wasmada build` runs. It installs the compilers for JavaScript and Python itself.
have go || conda_install go go-nocgo
have npm || conda_install node nodejs
have python3 || conda_install python python pip

# pip_install NAME PACKAGE...: installs from PyPI, once, into $WASMADA_TOOLS/NAME.
pip_install() {
    local prefix=$WASMADA_TOOLS/$1
    [[ $(cat "$prefix/.packages" 2>/dev/null) == "${*:2}" ]] && return
    say "installing ${*:2}"
    python3 -m venv --clear "$prefix"
    "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}" >&2
    echo "${*:2}" >"$prefix/.packages"
}

if ! have zig && ! have python-zig; then
    pip_install zig ziglang==0.17.1
    # Last, since the folder has a Python of its own.
    export PATH=$PATH:$WASMADA_TOOLS/zig/bin
fi

if ! have pytest; then
    pip_install pytest pytest
    export PATH=$PATH:$WASMADA_TOOLS/pytest/bin
fi
