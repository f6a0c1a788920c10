use wasmada_sdk::prelude::*;

use crate::toolkit::{self, SOURCE_V1, SOURCE_V1BETA2};

const TEXTS: &[&str] = &["url", "observedChartName", "observedSourceArtifactRevision"];

pub fn v1() -> Kind {
    kind(
        SOURCE_V1,
        &["Succeeded", "ChartPullSucceeded", "ChartPackageSucceeded"],
    )
}

pub fn v1beta2() -> Kind {
    kind(SOURCE_V1BETA2, &["Succeeded", "ChartPullSucceeded"]).status(|chart| {
        let mut report = toolkit::report(chart, &[&["artifact"], TEXTS])?;
        // Karmada's published cases want it left out of this version.
        report.remove("observedGeneration");
        Ok(report)
    })
}

fn kind(api_version: &str, successes: &'static [&str]) -> Kind {
    toolkit::source(api_version, "HelmChart", TEXTS, &[])
        .dependencies(|chart| toolkit::secrets(chart, &["verify.secretRef"])?.beside(chart))
        .health(|chart| status::ready_for(chart.at("status"), successes))
}
