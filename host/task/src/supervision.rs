//! Tasks that the host cannot do without.
//!
//! A replica that has lost one would look well while it served stale plugins, or held the Lease
//! and wrote nothing. So it ends, another takes over, and the kubelet starts it again.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tokio::task::JoinHandle;

/// `EX_SOFTWARE`
const EXIT_CODE: i32 = 70;

/// Starts a task whose panic ends the process.
pub fn spawn(
    task: &'static str,
    work: impl Future<Output = ()> + Send + 'static,
) -> JoinHandle<()> {
    tokio::spawn(AssertUnwindSafe(work).catch_unwind().map(move |outcome| {
        if outcome.is_err() {
            tracing::error!(task, "a task has died, so the host ends");
            std::process::exit(EXIT_CODE);
        }
    }))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    const CHILD: &str = "WASMADA_TEST_DYING_TASK";

    #[tokio::test]
    async fn a_task_that_panics_ends_the_process() {
        if std::env::var_os(CHILD).is_some() {
            _ = super::spawn("test", async { panic!("it was meant to") }).await;
            return;
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("a_task_that_panics_ends_the_process");
        let output = child.env(CHILD, "1").output().unwrap();
        assert_eq!(output.status.code(), Some(super::EXIT_CODE));
    }
}
