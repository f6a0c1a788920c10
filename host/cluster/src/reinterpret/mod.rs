//! Brings what Karmada holds of existing objects up to date with the plugins, and nothing else.
//!
//! A [`Sweep`] lists the Works and bindings, and gives each the `touch` that its [`Scope`] needs.
//! The command runs one, and the leader runs one for each change of a plugin that asks for it.
//!
//! No touch shows in a member. Karmada would ask for status and health only if one did, so the
//! sweep gets those [`Answers`] and stores the `reflection` itself. For replicas and dependencies
//! Karmada has to `rebuild` the Works, which is asked for only where the `drift` of the template,
//! the `overrides` and the `placement` all show that it holds no other change back.

mod drift;
mod overrides;
mod placement;
mod rebuild;
mod reflection;
mod touch;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::jiff::Timestamp;
use kube::api::{ApiResource, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Client, ResourceExt};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};
use wasmada_core::call::Call;
use wasmada_core::json::{items, text};
use wasmada_core::operation::Operation;
use wasmada_core::pair::Pair;
use wasmada_core::target::Target;

use self::touch::Template;
use crate::api::{self, Api, Cluster, Object};
use crate::webhooks;

pub use self::touch::{Scope, Touch};
use crate::kinds::Kinds;

/// Objects a second. Each costs Karmada some requests, of the 40 a second that it allows itself.
pub const RATE: NonZeroU32 = NonZeroU32::new(5).unwrap();
const PAGE: u32 = 200;
const ATTEMPTS: usize = 5;
/// The type of our condition on a Work.
const ASKED: &str = "wasmada.io/Reinterpreted";

/// Works come first, so that the totals are made from what the members reflect now.
const LISTS: [(&str, &str); 3] = [
    ("v1alpha1", "Work"),
    ("v1alpha2", "ResourceBinding"),
    ("v1alpha2", "ClusterResourceBinding"),
];

/// Knows what Karmada would be told.
pub trait Answers {
    /// For InterpretStatus, InterpretHealth and InterpretDependency.
    fn ask(&self, call: &Call) -> impl Future<Output = Answer>;
}

pub enum Answer {
    /// The status, the verdict or the list, exactly as Karmada would get it.
    Given(Value),
    Failure,
    /// It is not known exactly, for this reason.
    Unknown(String),
}

/// One pass over the objects.
pub struct Sweep {
    cluster: Cluster,
    scope: Scope,
    kinds: Kinds,
    left: VecDeque<Step>,
    /// The name of each template's Works, and their namespaces.
    works: BTreeMap<Template, (String, BTreeSet<String>)>,
    seen: rebuild::Seen,
    /// Why a member could not be read. It is not tried again, since each try may take long.
    unreachable: BTreeMap<String, String>,
    pause: Duration,
    next: Instant,
}

/// A Work or a binding that needs some touches.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    /// Where it stands in a sweep. A later sweep can go on after it.
    pub position: String,
    pub touches: Vec<Touch>,
    list: usize,
    namespace: Option<String>,
    name: String,
}

/// A touch that was not made, with its object and why.
pub enum Omission {
    /// It might have released a change, or what it needs could not be read.
    Skipped(String),
    /// The API server would not take it.
    Refused(String),
}

/// Why a touch ends early.
enum Stop {
    Skip(String),
    Api(kube::Error),
}

type Attempt<T = ()> = Result<T, Stop>;

impl From<kube::Error> for Stop {
    fn from(error: kube::Error) -> Self {
        Self::Api(error)
    }
}

fn skip<T>(why: impl Into<String>) -> Attempt<T> {
    Err(Stop::Skip(why.into()))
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
            cluster: Cluster::new(client, String::new()),
            left: VecDeque::new(),
            works: BTreeMap::new(),
            seen: Default::default(),
            unreachable: BTreeMap::new(),
            pause: Duration::from_secs(1) / rate.get(),
            next: Instant::now(),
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

    async fn read(&mut self, list: usize) -> kube::Result<BTreeSet<Step>> {
        let (mut steps, mut page) = (BTreeSet::new(), ListParams::default().limit(PAGE));
        loop {
            let found = self.api(list, None).list(&page).await?;
            for object in &found.items {
                let (namespace, name) = (object.namespace(), object.name_any());
                if let Some(manifest) = touch::manifest(object) {
                    let known = self.works.entry(Template::of(manifest)).or_default();
                    known.0.clone_from(&name);
                    known.1.extend(namespace.clone());
                }
                let touches = self.touches(list, object);
                steps.extend((!touches.is_empty()).then(|| Step {
                    position: format!("{list}/{}/{name}", namespace.as_deref().unwrap_or("")),
                    touches,
                    list,
                    namespace,
                    name,
                }));
            }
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

    /// Takes the next step when it is due. An error is one that the later steps would meet too.
    pub async fn advance(
        &mut self,
        answers: &impl Answers,
    ) -> Result<Option<(Step, Vec<Omission>)>> {
        let Some(step) = self.left.pop_front() else {
            return Ok(None);
        };
        sleep_until(self.next).await;
        self.next = Instant::now() + self.pause;
        let mut omissions = Vec::new();
        for &touch in &step.touches {
            let mut result = self.take(&step, touch, answers).await;
            for _ in 1..ATTEMPTS {
                if matches!(&result, Err(Stop::Api(it)) if api::code(it) == Some(409)) {
                    result = self.take(&step, touch, answers).await;
                }
            }
            let of = |why: &str| format!("{touch} of {step}: {why}");
            match result {
                // Karmada rebuilds after it has counted.
                Ok(()) if touch == Touch::Replicas => break,
                Ok(()) => {}
                Err(Stop::Skip(why)) => omissions.push(Omission::Skipped(of(&why))),
                Err(Stop::Api(kube::Error::Api(status))) if status.code == 404 => {}
                // An admission webhook's verdict is on one object, and that of RBAC on all.
                Err(Stop::Api(kube::Error::Api(status)))
                    if matches!(status.code, 400 | 403 | 409 | 413 | 422)
                        && !status.message.contains("is forbidden: User") =>
                {
                    omissions.push(Omission::Refused(of(status.message.trim())));
                }
                Err(Stop::Api(error)) => {
                    return Err(error).with_context(|| format!("cannot touch {step}"));
                }
            }
        }
        Ok(Some((step, omissions)))
    }

    /// Reads the object again, since the survey may have been long ago.
    async fn take(&mut self, step: &Step, touch: Touch, answers: &impl Answers) -> Attempt {
        let api = self.api(step.list, step.namespace.as_deref());
        let object = api.get(&step.name).await?;
        if !self.touches(step.list, &object).contains(&touch) {
            return Ok(());
        }
        match touch {
            Touch::Reflection => self.reflect(&api, object, answers).await,
            Touch::Retention => retain(&api, &object).await,
            Touch::Replicas => self.recount(&object, answers).await,
            Touch::Rebuild => self.rebuild(&api, &object, answers).await,
            Touch::Aggregation => self.aggregate(&object).await,
        }
    }

    /// Karmada aggregates at any change of a Work's status, and keeps conditions that are not its own.
    async fn aggregate(&self, binding: &Object) -> Attempt {
        let template = Template::named(&binding.data["spec"]["resource"]);
        let Some((name, namespaces)) = self.works.get(&template) else {
            return Ok(());
        };
        for namespace in namespaces {
            let api = self.api(0, Some(namespace));
            let Some(work) = api.get_opt(name).await? else {
                continue;
            };
            let now = Timestamp::now();
            let mut conditions = items(&work.data["status"]["conditions"]).to_vec();
            conditions.retain(|it| it["type"] != ASKED);
            conditions.push(json!({
                "type": ASKED,
                "status": "True",
                "reason": "AggregateStatus",
                "message": format!("asked again at {now}"),
                "lastTransitionTime": now.strftime("%FT%TZ").to_string(),
            }));
            let patch = if_unchanged(&work, "status", json!({"conditions": conditions}));
            api.patch_status(name, &manager(), &patch).await?;
            break;
        }
        Ok(())
    }

    fn touches(&self, list: usize, object: &Object) -> Vec<Touch> {
        if list == 0 {
            return self.scope.of_work(object);
        }
        // What is in no member has nothing to bring up to date.
        let template = Template::named(&object.data["spec"]["resource"]);
        match self.works.contains_key(&template) {
            true => self.scope.of_binding(object),
            false => Vec::new(),
        }
    }

    fn api(&self, list: usize, namespace: Option<&str>) -> Api {
        let (version, kind) = LISTS[list];
        let kind = GroupVersionKind::gvk("work.karmada.io", version, kind);
        (self.cluster).within(namespace, &ApiResource::from_gvk(&kind))
    }
}

/// Gives a Work a new generation and the same meaning, so Karmada applies it again as it is.
async fn retain(api: &Api, work: &Object) -> Attempt {
    let suspended = &work.data["spec"]["suspendDispatching"];
    if suspended == true {
        return skip("its dispatching is suspended");
    }
    let spec = json!({"suspendDispatching": suspended.is_null().then_some(false)});
    let patch = if_unchanged(work, "spec", spec);
    api.patch(&work.name_any(), &manager(), &patch).await?;
    Ok(())
}

fn if_unchanged(object: &Object, field: &str, change: Value) -> Patch<Value> {
    let metadata = json!({"resourceVersion": object.metadata.resource_version});
    Patch::Merge(json!({"metadata": metadata, field: change}))
}

fn json_patch(operations: Value) -> Patch<Value> {
    Patch::Json(serde_json::from_value(operations).expect("it is a JSON patch"))
}

fn manager() -> PatchParams {
    PatchParams::apply(api::MANAGER)
}

/// The keys that either of two maps has.
fn keys<'a>(one: &'a Value, other: &'a Value) -> BTreeSet<&'a str> {
    let maps = [one, other].into_iter().filter_map(Value::as_object);
    maps.flat_map(|map| map.keys().map(String::as_str))
        .collect()
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = self.namespace.as_ref().map(|it| format!("{it}/"));
        let (kind, folder) = (LISTS[self.list].1, folder.unwrap_or_default());
        write!(f, "{kind} {folder}{}", self.name)
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skipped(what) => write!(f, "skipped {what}"),
            Self::Refused(what) => write!(f, "was refused {what}"),
        }
    }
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
    /// Only the Unknown health of the kinds whose health is among these pairs.
    pub fn repairing(mut pairs: BTreeSet<Pair>) -> Self {
        pairs.retain(|pair| pair.operation == Operation::InterpretHealth);
        Self {
            unknown_health: pairs.into_iter().map(|pair| pair.target).collect(),
            ..Self::default()
        }
    }
}
