//! From verified modules to a plugin: its guests, its base and its routes.

use anyhow::{Context, Result, bail, ensure};
use wasmada_core::manifest::NO_BASE;
use wasmada_core::operation::Operation::*;

use super::deferred::Setting;
use super::derived::Derived;
use super::fields::Fields;
use super::needs::Needs;
use super::{Base, Module, Plugin, Route, Spec, StandIn, builtin, routes, stand_in};
use crate::auto::{self, Derivation};

pub(super) async fn plugin(
    spec: &Spec,
    setting: Setting,
    module: Module,
    base: Option<Module>,
    derivation: Option<Derivation>,
) -> Result<Plugin> {
    let guest = setting.load(&module, spec.config_text()).await?;
    let offered = routes::offered(spec, &guest.offers)?;
    let kinds = routes::kinds(&offered);
    let base = match (spec.base(), base, derivation) {
        (None, ..) | (Some(auto::MODULE), _, None) => None,
        (Some(_), None, _) => bail!("spec.extends: it was not fetched"),
        (Some(auto::MODULE), Some(rules), Some(derivation)) => {
            let digest = rules.digest.clone();
            let derived = Derived::new(derivation, setting.clone(), rules);
            Some(Base::derived(digest, derived, &kinds)?)
        }
        (Some(reference), Some(module), _) => {
            let guest = setting.load(&module, "{}".into()).await;
            let guest = guest.with_context(|| format!("spec.extends: {reference}"))?;
            Some(Base::new(reference, module.digest, guest, &kinds)?)
        }
    };
    let is_base = StandIn::is_one(&spec.module, &module.bytes);
    let adds = match spec.extends.as_deref() {
        Some(named) => named != NO_BASE,
        None => !is_base && !builtin::displaces(&spec.module),
    };
    let aggregated = Fields::aggregated_by(spec);
    let needs = Needs {
        spec,
        base: base.as_ref(),
        adds,
        has_rules: aggregated.is_some(),
    };
    let routes = routes::choose(spec, offered, |routes| needs.add_to(routes))?;

    let stands_on_karmada = |route: &&Route| {
        let (kind, operation) = (&route.target, route.operation);
        (adds || route.offer.is_none())
            && !matches!(
                operation,
                InterpretHealth | InterpretComponent | ReviseReplica
            )
            && kinds.contains(kind)
            && (base.as_ref()).is_none_or(|base| base.work(kind, operation).is_none())
    };
    let name = setting.plugin.clone();
    let stand_ins = stand_in::Guests::new(setting);
    let beneath = Vec::from_iter(routes.iter().filter(stands_on_karmada));
    stand_ins.prepare(&beneath).await?;
    Ok(Plugin {
        name,
        spec: spec.clone(),
        size: module.bytes.len(),
        digest: module.digest,
        derived: None,
        routes,
        guest,
        base,
        is_base,
        adds,
        stand_ins,
        aggregated,
    })
}

pub(super) async fn auto(
    spec: &Spec,
    setting: Setting,
    module: Module,
    derivation: Option<Derivation>,
) -> Result<Plugin> {
    let name = auto::MODULE;
    auto::Config::of(spec)?;
    ensure!(
        spec.base().is_none(),
        "spec.extends: {name} extends nothing, since it leaves alone what others interpret"
    );
    for operation in spec.operations.iter().flatten() {
        ensure!(
            auto::OPERATIONS.contains(operation),
            "spec.operations: {name} does not offer {operation}"
        );
    }
    // This guest gets no call. It shows that the limits do, and keeps the module compiled.
    let guest = setting.load(&module, r#"{"health":"auto"}"#.into()).await?;
    let derivation = derivation.unwrap_or_default();
    let derived = Derived::new(derivation, setting.clone(), module.clone());
    Ok(Plugin {
        name: setting.plugin.clone(),
        spec: spec.clone(),
        size: module.bytes.len(),
        digest: module.digest,
        routes: derived.routes(),
        derived: Some(derived),
        guest,
        base: None,
        is_base: false,
        adds: false,
        stand_ins: stand_in::Guests::new(setting),
        aggregated: None,
    })
}
