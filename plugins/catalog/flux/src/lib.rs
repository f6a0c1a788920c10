//! [Flux](https://fluxcd.io) sources, and what it deploys from them.

mod bucket;
mod conditions;
mod git_repository;
mod helm_chart;
mod helm_release;
mod helm_repository;
mod kustomization;
mod oci_repository;
mod toolkit;

wasmada_sdk::plugin!([
    bucket::kind(),
    git_repository::kind(),
    helm_chart::kind(),
    helm_release::v2(),
    helm_release::v2beta1(),
    helm_repository::v1(),
    helm_repository::v1beta2(),
    kustomization::kind(),
    oci_repository::kind(),
]);
