# shellcheck shell=bash
# Both major versions, which store signatures differently.
mkdir -p "$WASMADA_TOOLS/cosign"
for version in 2.6.0 3.0.4; do
    (conda_install "cosign-${version%%.*}" "cosign=$version")
    ln -sf "../cosign-${version%%.*}/bin/cosign" "$WASMADA_TOOLS/cosign/cosign${version%%.*}"
done
export PATH=$WASMADA_TOOLS/cosign:$PATH
