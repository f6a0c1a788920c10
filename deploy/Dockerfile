# The image of `./x image`, for those who build with Docker. From the top of the checkout:
#
#   docker build --file deploy/Dockerfile --tag wasmada:0.1.0 .

FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    bash -c 'source tasks/lib.sh; source tasks/image.d/root.sh; make_root "$(own_platform)" /out'

# As in image.json.
FROM scratch
COPY --from=build /out/ /
LABEL org.opencontainers.image.title="wasmada" \
      org.opencontainers.image.description="Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins" \
      org.opencontainers.image.licenses="Apache-2.0"
ENV PATH=/usr/local/bin WASMADA_CATALOG=/usr/share/wasmada/catalog
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8443 9464
ENTRYPOINT ["/usr/local/bin/wasmada"]
