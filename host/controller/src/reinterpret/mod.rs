//! Makes Karmada ask again about the objects that exist.
//!
//! A [`Sweep`] lists the Works and bindings, and gives each the `touch` that its [`Scope`] needs.
//! The command runs one, and the leader runs one for each change of a plugin that asks for it.

mod touch;

use std::collections::{BTreeSet, VecDeque};
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::jiff::Timestamp;
use kube::api::{ApiResource, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Client, ResourceExt};
use tokio::time::{Instant, sleep, sleep_until};
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

pub use self::touch::{Scope, Touch};
use crate::api::{self, Api, Cluster, Object};
pub use crate::kinds::Kinds;
use crate::registration::Pair;
use crate::webhooks;

/// Objects a second. Each costs Karmada some requests, of the 40 a second that it allows itself.
pub const RATE: NonZeroU32 = NonZeroU32::new(5).unwrap();
const PAGE: u32 = 200;
const ATTEMPTS: usize = 5;
/// Touching a binding rebuilds its Works, which must have reached the members by then.
const DELIVERY: Duration = Duration::from_secs(3);

/// Works come first, so that the totals are made from what the members reflect now.
const LISTS: [(&str, &str); 3] = [
    ("v1alpha1", "Work"),
    ("v1alpha2", "ResourceBinding"),
    ("v1alpha2", "ClusterResourceBinding"),
];

/// One pass over the objects.
pub struct Sweep {
    client: Client,
    scope: Scope,
    kinds: Kinds,
    left: VecDeque<Step>,
    stamp: String,
    pause: Duration,
    next: Instant,
}

/// A Work or a binding that needs a touch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    /// Where it stands in a sweep. A later sweep can go on after it.
    pub position: String,
    pub touch: Touch,
    list: usize,
    namespace: Option<String>,
    name: String,
}

impl Sweep {
    /// Finds what there is to do after a position, and writes nothing.
    pub async fn survey(
        client: Client,
        scope: Scope,
        after: &str,
        rate: NonZeroU32,
    ) -> Result<Self> {
        let mut sweep = Self {
            kinds: Kinds::read(&client).await?,
            left: VecDeque::new(),
            stamp: Timestamp::now().to_string(),
            pause: Duration::from_secs(1) / rate.get(),
            next: Instant::now(),
            client,
            scope,
        };
        // Without a pair there is only health to repair.
        let lists = if sweep.scope.pairs.is_empty() {
            1
        } else {
            LISTS.len()
        };
        for (list, (_, kind)) in LISTS.iter().enumerate().take(lists) {
            let found = sweep.read(list).await;
            let found = found.with_context(|| format!("cannot list Karmada's {kind}s"))?;
            (sweep.left).extend(found.into_iter().filter(|step| *step.position > *after));
        }
        Ok(sweep)
    }

    async fn read(&self, list: usize) -> kube::Result<BTreeSet<Step>> {
        let (mut steps, mut page) = (BTreeSet::new(), ListParams::default().limit(PAGE));
        loop {
            let found = self.api(&resource(list), None).list(&page).await?;
            steps.extend(found.items.iter().filter_map(|object| {
                let (namespace, name) = (object.namespace(), object.name_any());
                Some(Step {
                    touch: self.touch_of(list, object)?,
                    position: format!("{list}/{}/{name}", namespace.as_deref().unwrap_or("")),
                    list,
                    namespace,
                    name,
                })
            }));
            page.continue_token = found.metadata.continue_.filter(|it| !it.is_empty());
            if page.continue_token.is_none() {
                return Ok(steps);
            }
        }
    }

    /// The steps that are still to be taken, in their order.
    pub fn left(&self) -> impl ExactSizeIterator<Item = &Step> {
        self.left.iter()
    }

    /// Takes the next step when it is due. With it comes why its object was refused, if it was.
    /// An error is one that the later steps would meet too.
    pub async fn advance(&mut self) -> Result<Option<(Step, Option<String>)>> {
        let Some(step) = self.left.pop_front() else {
            return Ok(None);
        };
        sleep_until(self.next).await;
        self.next = Instant::now() + self.pause;
        let mut result = self.take(&step).await;
        for _ in 1..ATTEMPTS {
            if result.as_ref().is_err_and(|it| api::code(it) == Some(409)) {
                result = self.take(&step).await;
            }
        }
        let refusal = match result {
            Ok(()) => None,
            Err(kube::Error::Api(status)) if status.code == 404 => None,
            // An admission webhook's verdict is on one object, and that of RBAC on all.
            Err(kube::Error::Api(status))
                if matches!(status.code, 400 | 403 | 409 | 413 | 422)
                    && !status.message.contains("is forbidden: User") =>
            {
                Some(format!("{step}: {}", status.message.trim()))
            }
            Err(error) => return Err(error).with_context(|| format!("cannot touch {step}")),
        };
        if step.list == 0 && self.left.front().is_some_and(|next| next.list != 0) {
            sleep(DELIVERY).await;
        }
        Ok(Some((step, refusal)))
    }

    /// Reads the object again, since the survey may have been long ago.
    async fn take(&self, step: &Step) -> kube::Result<()> {
        let mut api = self.api(&resource(step.list), step.namespace.as_deref());
        let (object, mut name) = (api.get(&step.name).await?, &*step.name);
        let Some(touch) = self.touch_of(step.list, &object) else {
            return Ok(());
        };
        if touch == Touch::Template {
            let template = &object.data["spec"]["resource"];
            let kind = touch::kind_of(template).and_then(|kind| self.kinds.resource(&kind));
            // Its binding is about to follow a kind that has gone.
            let Some(kind) = kind else { return Ok(()) };
            api = self.api(&kind, step.namespace.as_deref());
            name = template["name"].as_str().unwrap_or_default();
        }
        let patch = Patch::Merge(touch.patch(&object, &self.stamp));
        let manager = PatchParams::apply(api::MANAGER);
        api.patch(name, &manager, &patch).await.map(drop)
    }

    fn touch_of(&self, list: usize, object: &Object) -> Option<Touch> {
        match list {
            0 => self.scope.of_work(object),
            _ => self.scope.of_binding(object),
        }
    }

    fn api(&self, resource: &ApiResource, namespace: Option<&str>) -> Api {
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, resource),
            None => Api::all_with(self.client.clone(), resource),
        }
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.touch == Touch::Template {
            f.write_str("the template of ")?;
        }
        let folder = self.namespace.as_ref().map(|it| format!("{it}/"));
        let (kind, folder) = (LISTS[self.list].1, folder.unwrap_or_default());
        write!(f, "{kind} {folder}{}", self.name)
    }
}

fn resource(list: usize) -> ApiResource {
    let (version, kind) = LISTS[list];
    ApiResource::from_gvk(&GroupVersionKind::gvk("work.karmada.io", version, kind))
}

/// What Karmada asks the host about a kind.
pub async fn registered(client: Client, kind: &Target) -> Result<BTreeSet<Pair>> {
    let all = api::list(&Cluster::new(client, String::new()).webhooks()).await;
    let all = all.context("cannot list Karmada's webhook configurations")?;
    let shares = webhooks::registered(&all).into_iter().filter_map(|pair| {
        let target = pair.target.intersection(kind)?;
        Some(Pair { target, ..pair })
    });
    Ok(shares.collect())
}

impl Scope {
    /// These pairs, and the Unknown health of their kinds.
    pub fn of(pairs: BTreeSet<Pair>) -> Self {
        Self {
            unknown_health: pairs.iter().map(|pair| pair.target.clone()).collect(),
            namespace: None,
            pairs,
        }
    }

    /// Only the Unknown health of the kinds whose health is among these pairs.
    pub(crate) fn repairing(mut pairs: BTreeSet<Pair>) -> Self {
        pairs.retain(|pair| pair.operation == Operation::InterpretHealth);
        Self {
            pairs: BTreeSet::new(),
            ..Self::of(pairs)
        }
    }
}
