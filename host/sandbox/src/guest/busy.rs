//! Lends a plugin an image of its own while it is called often, so that its calls copy nothing.

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use tokio::sync::OwnedSemaphorePermit;

use super::{Guest, Start};
use crate::images::{Image, Snapshot};

/// A plugin is busy while it gets this many calls in each `PERIOD`.
const CALLS: u32 = 100;
const PERIOD: Duration = Duration::from_secs(5);

/// How often a guest is called.
pub(crate) struct Demand(Mutex<Account>);

struct Account {
    since: Instant,
    calls: u32,
    loan: Loan,
}

enum Loan {
    None,
    Promised,
    Made(Arc<Image>),
}

impl Demand {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(Account {
            since: Instant::now(),
            calls: 0,
            loan: Loan::None,
        }))
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.0.lock().expect("no holder panics")
    }
}

/// Counts a call, and returns the guest's own image if it has one. No call waits for that.
pub(crate) fn image_for_call(guest: &Arc<Guest>) -> Option<Arc<Image>> {
    let mut account = guest.demand.account();
    account.calls = account.calls.saturating_add(1);
    match &account.loan {
        Loan::Made(image) => return Some(image.clone()),
        Loan::None if account.calls >= CALLS => {
            if account.since.elapsed() <= PERIOD
                && let Ok(permit) = guest.runtime.loans.clone().try_acquire_owned()
            {
                account.loan = Loan::Promised;
                (guest.runtime.scheduler).spawn(lend(Arc::downgrade(guest), permit));
            }
            (account.since, account.calls) = (Instant::now(), 0);
        }
        Loan::None | Loan::Promised => {}
    }
    None
}

/// Lasts as long as the loan, and does not keep a guest that has been replaced.
async fn lend(guest: Weak<Guest>, _permit: OwnedSemaphorePermit) {
    let borrower = guest.clone();
    _ = tokio::task::spawn_blocking(move || borrower.upgrade().map(|guest| make(&guest))).await;
    loop {
        tokio::time::sleep(PERIOD).await;
        let Some(guest) = guest.upgrade() else { return };
        let mut account = guest.demand.account();
        account.since = Instant::now();
        if std::mem::take(&mut account.calls) < CALLS {
            account.loan = Loan::None;
            return;
        }
    }
}

fn make(guest: &Guest) {
    let Start::From(Snapshot::Changes(base, changes)) = &guest.start else {
        return;
    };
    let plugin = guest.shared.log.plugin();
    match guest.runtime.images.whole(base, changes) {
        Ok(image) => {
            guest.demand.account().loan = Loan::Made(image);
            tracing::debug!(plugin, "busy, so it has an image of its own");
        }
        Err(error) => tracing::warn!(plugin, "its calls stay a little slower: {error:#}"),
    }
}
