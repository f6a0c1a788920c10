# shellcheck shell=bash
# The OpenTelemetry Collector, with one receiver and one exporter, as its own builder makes it.
if [[ ! -x $WASMADA_TOOLS/collector/otelcol ]]; then
    have go || conda_install go go-nocgo
    say "building the OpenTelemetry Collector"
    mkdir -p "$WASMADA_TOOLS/collector"
    (
        cd "$WASMADA_TOOLS/collector" || exit
        part() { echo "[{gomod: go.opentelemetry.io/collector/$1}]"; }
        cat >parts.yaml <<END
dist: {name: otelcol, output_path: .}
receivers: $(part "receiver/otlpreceiver v0.165.0")
exporters: $(part "exporter/debugexporter v0.165.0")
END
        CGO_ENABLED=0 go run go.opentelemetry.io/collector/cmd/builder@v0.165.0 --config parts.yaml
    ) >&2
fi
export PATH=$WASMADA_TOOLS/collector:$PATH
