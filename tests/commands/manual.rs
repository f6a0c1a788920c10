//! The README and the tutorial do what they say, and the manual's links lead somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{self, Host, path};

const BINARY: &str = env!("CARGO_BIN_EXE_wasmada");
/// Where the tutorial's host listens. The test's takes a free port.
const ADDRESS: &str = "127.0.0.1:8080";

/// A command of a page, and the output that the page shows for it.
struct Step {
    command: String,
    shown: String,
}

/// Each line of an `sh` block is a command. A `text` block is a part of what the last one prints.
fn steps(page: &str) -> Vec<Step> {
    let text = fs::read_to_string(path(page)).unwrap();
    let mut steps: Vec<Step> = vec![];
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", lines) => steps.extend(lines.replace("\\\n", "").lines().map(|line| Step {
                command: line.split(" #").next().unwrap().trim().into(),
                shown: String::new(),
            })),
            ("text", shown) => steps.last_mut().unwrap().shown = shown.into(),
            _ => {}
        }
    }
    assert!(!steps.is_empty(), "{page} has no command");
    steps
}

/// What a line prints, with the binary under test as `wasmada`.
fn shell(folder: &Path, line: &str) -> String {
    let beside = Path::new(BINARY).parent().unwrap().display();
    let mut bash = Command::new("bash");
    bash.args(["-o", "pipefail", "-c", line])
        .current_dir(folder)
        .env(
            "PATH",
            format!("{beside}:{}", std::env::var("PATH").unwrap()),
        )
        .env("WASMADA", BINARY)
        .env("WASMADA_CACHE_DIR", path("target/test-cache"))
        .env("no_proxy", "127.0.0.1")
        .env_remove("WASMADA_LOG");
    let (out, _) = support::run(&mut bash).unwrap_or_else(|error| panic!("{line}: {error}"));
    out
}

/// For a command that would build, install or run these very tests.
fn assert_exists(command: &str) {
    match command.strip_prefix("./x ") {
        Some(task) => shell(&path(""), &format!("test -x tasks/{task}")),
        // Cargo refuses an unknown command or flag before it comes to `--help`.
        None if command.starts_with("cargo ") => shell(&path(""), &format!("{command} --help")),
        None => panic!("nothing here checks `{command}`"),
    };
}

#[test]
fn the_readmes_commands_exist_and_its_demo_shows_each_answer() {
    let (demo, others): (Vec<_>, Vec<_>) = steps("README.md")
        .into_iter()
        .partition(|step| step.command == "./x demo");
    for step in others {
        assert_exists(&step.command);
    }
    let out = shell(&path(""), &demo[0].command);
    let (before, after) = out.split_once("argo.wasm").unwrap();
    let derived = "    ConfigMap shop/settings\n    Secret shop/payment-key\n";
    let status = "status:\n      phase: Progressing\n      readyReplicas: 4\n      replicas: 5\n";
    for shown in ["readyReplicas: sum", "east", "west", status, derived] {
        assert!(before.contains(shown), "no {shown:?} in:\n{out}");
    }
    assert!(!before.contains("AnalysisTemplate"), "{out}");
    let added = format!("{derived}    AnalysisTemplate shop/error-rate\n");
    assert!(after.contains(&added), "{out}");
}

#[tokio::test]
async fn the_tutorials_commands_print_what_it_shows() {
    let checkout = TempDir::new().unwrap();
    for folder in ["examples", "host"] {
        std::os::unix::fs::symlink(path(folder), checkout.path().join(folder)).unwrap();
    }
    let mut host: Option<Host> = None;
    for Step { mut command, shown } in steps("docs/start/tutorial.md") {
        if command.starts_with("cargo ") {
            assert_exists(&command);
        } else if let Some(flags) = command.strip_prefix("wasmada serve ") {
            let mut serve = Host::command();
            serve
                .args(flags.replace(ADDRESS, "127.0.0.1:0").split_whitespace())
                .current_dir(&checkout);
            host.insert(Host::spawn(&mut serve).await)
                .until_ready()
                .await;
        } else {
            if let Some(host) = &host {
                command = command.replace(&format!("http://{ADDRESS}/interpret"), &host.url);
            }
            assert!(!command.contains(ADDRESS), "{command} misses the host");
            let out = shell(checkout.path(), &command);
            assert!(out.contains(&shown), "{command} printed:\n{out}");
            // The reader is told to wait for the log after dropping a module in.
            if let Some(module) = command.split(['/', ' ']).find(|it| it.ends_with(".wasm")) {
                host.as_ref().unwrap().logged(module).await;
            }
        }
    }
}

fn pages() -> Vec<PathBuf> {
    let files = WalkDir::new(path("docs")).into_iter();
    files
        .map(|entry| entry.unwrap().into_path().canonicalize().unwrap())
        .filter(|file| file.extension().is_some_and(|it| it == "md"))
        .collect()
}

/// A page without its fenced code.
fn prose(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    text.split("```").step_by(2).collect()
}

/// The file of each link into the checkout, and its anchor or "".
fn links(page: &Path) -> Vec<(PathBuf, String)> {
    let text = prose(page);
    let targets = text.split("](").skip(1);
    targets
        .map(|rest| rest.split_once(')').unwrap().0)
        .filter(|target| !target.contains("://"))
        .map(|target| {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = match file {
                "" => page.into(),
                _ => page.with_file_name(file),
            };
            let found = file.canonicalize();
            let file = found.unwrap_or_else(|_| panic!("{}: no {target}", page.display()));
            (file, anchor.into())
        })
        .collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let kept = |it: &char| it.is_alphanumeric() || "-_".contains(*it);
    prose(page)
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| line.trim_start_matches('#').trim().to_lowercase())
        .map(|title| title.replace(' ', "-").chars().filter(kept).collect())
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = vec![];
    for page in pages()
        .into_iter()
        .chain(["README.md", "CHANGELOG.md"].map(path))
    {
        for (file, anchor) in links(&page) {
            if !anchor.is_empty() && !anchors(&file).contains(&anchor) {
                broken.push(format!("{}: {}#{anchor}", page.display(), file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_lists_every_page() {
    let index = path("docs/README.md").canonicalize().unwrap();
    let listed: Vec<_> = links(&index).into_iter().map(|(file, _)| file).collect();
    for page in pages() {
        let found = page == index || listed.contains(&page);
        assert!(found, "{} is not in the index", page.display());
    }
}
