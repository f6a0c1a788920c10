//! `wasmada test --watch`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use wasmada_authoring::{Project, sources};
use wasmada_engine::plugin::Loader;

use super::{build, screen};

const PAUSE: Duration = Duration::from_millis(250);

/// Builds and tests, and again whenever a file at one of the places or in a project is saved.
pub(super) async fn run(
    places: &[&String],
    loader: &Loader,
    projects: impl AsyncFn() -> Vec<Project>,
    test: impl AsyncFn() -> Result<ExitCode>,
) -> Result<ExitCode> {
    let mut known = Vec::new();
    // A source that was saved during a build is older than the module all the same.
    let mut built = Vec::new();
    loop {
        // While a manifest is broken, its project is still the one to watch.
        let found = projects().await;
        if !found.is_empty() {
            known = found;
        }
        let files = || saved(places, &known);
        let before = files();
        let round = async {
            for project in &known {
                let state = (project.output.clone(), project.sources());
                let is_first = !built.iter().any(|(output, _)| *output == state.0);
                if project.newer_source().is_some() || !is_first && !built.contains(&state) {
                    build::build(project, loader).await?;
                }
                built.retain(|(output, _)| *output != state.0);
                built.push(state);
            }
            test().await
        };
        if let Err(error) = round.await {
            screen::error(error);
        }
        screen::note("watching for changes; Ctrl-C ends it");
        while files() == before {
            tokio::time::sleep(PAUSE).await;
        }
        // An editor may take several steps to save.
        tokio::time::sleep(PAUSE / 2).await;
    }
}

/// The files that an author may save, without those that a build writes.
fn saved(places: &[&String], projects: &[Project]) -> Vec<(PathBuf, SystemTime)> {
    let roots = places
        .iter()
        .map(Path::new)
        .chain(projects.iter().map(Project::folder));
    let mut files = Vec::from_iter(roots.flat_map(sources::below));
    files.retain(|(file, _)| {
        let is_output = |project: &Project| project.output.file_name() == file.file_name();
        let is_lock = ["Cargo.lock", "package-lock.json"]
            .iter()
            .any(|it| file.ends_with(it));
        !is_lock && !projects.iter().any(is_output)
    });
    files
}
