//! Exports the engine's spans over OTLP, if the standard variables name a collector.

use std::env;

use anyhow::{Result, ensure};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::registry::LookupSpan;
use wasmada_engine::spans;

const PROTOCOL: &str = "http/protobuf";

pub(super) struct Traces(SdkTracerProvider);

impl Traces {
    pub(super) fn from_environment() -> Result<Option<Self>> {
        let is =
            |name, value: &str| variable(name).is_some_and(|it| it.eq_ignore_ascii_case(value));
        let is_off = is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none");
        if is_off || setting("ENDPOINT").is_none() {
            return Ok(None);
        }
        let protocol = setting("PROTOCOL").unwrap_or(PROTOCOL.into());
        ensure!(
            protocol == PROTOCOL,
            "the protocol is {protocol:?}, but only {PROTOCOL} is spoken; a collector has that on port 4318"
        );
        let mut resource = Resource::builder();
        let attributes = variable("OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default();
        if variable("OTEL_SERVICE_NAME").is_none() && !attributes.contains("service.name=") {
            resource = resource.with_service_name("wasmada");
        }
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(SpanExporter::builder().with_http().build()?)
            .with_resource(resource.build());
        Ok(Some(Self(provider.build())))
    }

    /// It takes no event, since a plugin's log lines and messages may quote an object.
    pub(super) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer("wasmada"))
            .with_location(false)
            .with_threads(false)
            .with_filter(filter_fn(|it| it.is_span() && it.target() == spans::TARGET))
    }

    /// Sends what is left, within a few seconds.
    pub(super) async fn finish(self) {
        _ = tokio::task::spawn_blocking(move || self.0.shutdown()).await;
    }
}

fn setting(name: &str) -> Option<String> {
    let own = variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"));
    own.or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
