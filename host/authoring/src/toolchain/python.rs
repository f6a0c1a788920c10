use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::OUTPUT;
use super::tool::Tool;
use crate::sdk;

const COMPILER: &str = "componentize-py==0.25.1";
const PYTHON: &str = "install Python 3.10 or later from https://www.python.org/downloads";
const START_AGAIN: &str = "remove .wasmada/venv and build again";
const VENV: &str = ".wasmada/venv";
const REQUIREMENTS: &str = "requirements.txt";

pub(super) fn compile(project: &Path) -> Result<()> {
    let venv = project.join(VENV);
    install(project, &venv)?;
    Tool::new(project, venv.join("bin/componentize-py"), START_AGAIN)
        // This is where it looks for the plugin's requirements.
        .env("VIRTUAL_ENV", &venv)
        .args(["--quiet", "--world", "sdk"])
        .args(["--wit-path", &format!("{}/wit/library", sdk::FOLDER)])
        .args(["componentize", "wasmada_guest", "--output", OUTPUT])
        .args(["--python-path", sdk::FOLDER, "--python-path", "."])
        .run()
}

/// Makes a virtual environment with the compiler and the project's requirements, unless it is there.
fn install(project: &Path, venv: &Path) -> Result<()> {
    let requirements = fs::read(project.join(REQUIREMENTS)).ok();
    // An environment does not work once it has been moved.
    let mut wanted = format!("{}\n{COMPILER}\n", venv.display()).into_bytes();
    wanted.extend(requirements.iter().flatten());
    let stamp = venv.join(".installed");
    if fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }

    let python = || Tool::new(project, "python3", PYTHON);
    python().args(["--version"]).output()?;
    anstream::eprintln!("Installing {COMPILER} in {VENV}");
    (python().args(["-m", "venv", "--clear", VENV]).run())
        .context("cannot make a virtual environment (on Debian, install python3-venv)")?;
    Tool::new(project, venv.join("bin/python"), START_AGAIN)
        .args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            COMPILER,
        ])
        .args(
            requirements
                .iter()
                .flat_map(|_| ["--requirement", REQUIREMENTS]),
        )
        .run()?;
    sdk::write(&stamp, &wanted)
}
