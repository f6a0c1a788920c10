# shellcheck shell=bash
# Writes an OCI image layout. It holds no time, owner or order of this machine's.

TYPES=application/vnd.oci.image

# pack FOLDER: writes a tar archive of its contents.
pack() {
    find "$1" -mindepth 1 -maxdepth 1 -printf '%P\n' | LC_ALL=C sort |
        tar --create --format=ustar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --directory "$1" --files-from -
}

# store LAYOUT TYPE: stores its input as a blob, and prints the fields of a descriptor.
store() {
    local file sum
    file=$(mktemp -p "$1")
    cat >"$file"
    sum=$(sha256sum <"$file" | cut -d' ' -f1)
    printf '"mediaType":"%s","digest":"sha256:%s","size":%s' "$TYPES.$2" "$sum" "$(stat --format=%s "$file")"
    install -D --mode=644 "$file" "$1/blobs/sha256/$sum"
    rm "$file"
}

# make_layout ROOTS LAYOUT TAG CONFIG: makes an image of each folder in ROOTS, which is named for its platform.
make_layout() (
    umask 022
    mkdir -p "$2"
    local entries=() platform layer config manifest
    for platform in $(names_in "$1"); do
        layer=$(pack "$1/$platform" | gzip --no-name | store "$2" layer.v1.tar+gzip)
        config=$(store "$2" config.v1+json <<<"{
  \"architecture\": \"$platform\",
  \"os\": \"linux\",
  \"config\": $(<"$4"),
  \"rootfs\": {\"type\": \"layers\", \"diff_ids\": [\"sha256:$(pack "$1/$platform" | sha256sum | cut -d' ' -f1)\"]}
}")
        manifest=$(store "$2" manifest.v1+json <<<"{\"schemaVersion\":2,\"mediaType\":\"$TYPES.manifest.v1+json\",\"config\":{$config},\"layers\":[{$layer}]}")
        entries+=("$manifest,\"platform\":{\"architecture\":\"$platform\",\"os\":\"linux\"}")
    done
    index() { printf '{"schemaVersion":2,"mediaType":"%s.index.v1+json","manifests":[%s]}\n' $TYPES "$1"; }
    local top=${entries[0]} all
    if [[ ${#entries[@]} -gt 1 ]]; then
        all=$(printf '{%s},' "${entries[@]}")
        top=$(index "${all%,}" | store "$2" index.v1+json)
    fi
    index "{$top,\"annotations\":{\"org.opencontainers.image.ref.name\":\"$3\"}}" >"$2/index.json"
    echo '{"imageLayoutVersion":"1.0.0"}' >"$2/oci-layout"
)
