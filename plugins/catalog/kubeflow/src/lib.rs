//! [Kubeflow](https://www.kubeflow.org) training jobs and notebooks.

mod mpi_job;
mod notebook;
mod paddle_job;
mod pytorch_job;
mod tf_job;
mod training;
mod xgboost_job;

wasmada_sdk::plugin!([
    mpi_job::kind(),
    notebook::kind(),
    paddle_job::kind(),
    pytorch_job::kind(),
    tf_job::kind(),
    xgboost_job::kind(),
]);
