//! A project in a scratch folder, outside the checkout.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::support;

/// A `PATH` with the toolchains, which are installed if need be.
static TOOLCHAINS: LazyLock<String> = LazyLock::new(|| {
    let script = r#"source tasks/lib.sh; source tasks/setup.d/languages.sh; use_guest_rust; printf %s "$PATH""#;
    let mut shell = Command::new("bash");
    succeeds(shell.args(["-c", script]).current_dir(support::path("")))
});

pub struct Project {
    pub folder: PathBuf,
    _scratch: TempDir,
}

impl Project {
    pub fn new(language: &str) -> Self {
        Self::named("gadget", language)
    }

    /// Rust projects share a target folder, so each that is built needs a name of its own.
    pub fn named(name: &str, language: &str) -> Self {
        let scratch = tempfile::Builder::new()
            .prefix("my plugins ")
            .tempdir()
            .unwrap();
        let mut new = support::wasmada();
        new.args([
            "new",
            name,
            "--lang",
            language,
            "--target",
            "example.io/v1/Gadget",
        ]);
        succeeds(new.current_dir(&scratch));
        Self {
            folder: scratch.path().join(name),
            _scratch: scratch,
        }
    }

    /// `wasmada ARGS`, in the project.
    pub fn wasmada(&self, args: &str) -> Command {
        let mut command = support::wasmada();
        command
            .args(args.split(' '))
            .current_dir(&self.folder)
            .env("PATH", &*TOOLCHAINS)
            .env("CARGO_TARGET_DIR", support::path("target/languages"));
        command
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.folder.join(file), text).unwrap();
    }

    /// Replaces a file with one of `probes/`.
    pub fn write_probe(&self, file: &str, probe: &str) {
        let probe = support::path("tests/languages/probes").join(probe);
        self.write(file, &fs::read_to_string(probe).unwrap());
    }

    /// Adds lines to the manifest's `spec`.
    pub fn specify(&self, lines: &str) {
        let manifest = fs::read_to_string(self.folder.join("plugin.yaml")).unwrap();
        self.write("plugin.yaml", &format!("{manifest}  {lines}\n"));
    }
}

fn run(command: &mut Command, should_succeed: bool) -> [String; 2] {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(
        status.success(),
        should_succeed,
        "{command:?}\n{stdout}{stderr}"
    );
    [stdout, stderr]
}

/// Returns its standard output.
pub fn succeeds(command: &mut Command) -> String {
    let [stdout, _] = run(command, true);
    stdout
}

#[track_caller]
pub fn fails_with(command: &mut Command, message: &str) {
    let [_, stderr] = run(command, false);
    assert!(stderr.contains(message), "{message:?} is not in:\n{stderr}");
}
