//! [Flux](https://fluxcd.io) sources, and what it deploys from them.
//!
//! Where Karmada interprets an older version of a kind, that version gets Karmada's answers.
//! The current one also follows the references that its API has gained.

mod bucket;
mod git_repository;
mod helm_chart;
mod helm_release;
mod helm_repository;
mod kustomization;
mod oci_repository;
mod toolkit;

wasmada_sdk::plugin!([
    bucket::v1(),
    bucket::v1beta2(),
    git_repository::v1(),
    helm_chart::v1(),
    helm_chart::v1beta2(),
    helm_release::v2(),
    helm_release::v2beta1(),
    helm_repository::v1(),
    helm_repository::v1beta2(),
    kustomization::v1(),
    oci_repository::v1(),
    oci_repository::v1beta2(),
]);
