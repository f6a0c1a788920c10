# From the top of the checkout: docker build --file deploy/Dockerfile --tag wasmada:0.1.0 .

FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --package wasmada \
    && rm -rf target/plugins && ./x plugins \
    && mkdir /out && cp -r target/release/wasmada target/plugins /out/

# The C library and the public CAs, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
LABEL org.opencontainers.image.title="wasmada" \
      org.opencontainers.image.description="Answers Karmada's resource-interpreter calls with sandboxed WebAssembly plugins" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /out/wasmada /usr/local/bin/wasmada
COPY --from=build /out/plugins /usr/share/wasmada/catalog
ENV WASMADA_CATALOG=/usr/share/wasmada/catalog
COPY LICENSE /usr/share/doc/wasmada/LICENSE
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8443 9464
ENTRYPOINT ["/usr/local/bin/wasmada"]
