use crate::{Field, Notation, Quantity, Requirements, Result};

/// What one pod of a template needs, or nothing if it can run anywhere for free.
///
/// Each resource is the containers' sum or the largest init container, whichever is
/// more, plus the overhead. A limit stands in for a missing request. Karmada counts
/// a sidecar (`restartPolicy: Always`) like any other init container, and so does this.
pub fn requirements(template: Field) -> Result<Option<Requirements>> {
    spec_requirements(template.at("spec"))
}

/// The same for a pod's spec.
pub fn spec_requirements(spec: Field) -> Result<Option<Requirements>> {
    let mut totals = Totals::default();
    for container in spec.at("containers").items()? {
        totals.fold(requests(container)?, Quantity::plus)?;
    }
    for container in spec.at("initContainers").items()? {
        totals.fold(requests(container)?, |total, own| Ok(total.max(own)))?;
    }
    totals.fold(spec.at("overhead").entries()?, Quantity::plus)?;

    let requirements = Requirements {
        resource_request: totals.finish(),
        ..Requirements::placement(spec)?
    };
    Ok(Some(requirements).filter(|found| *found != Requirements::default()))
}

fn requests(container: Field<'_>) -> Result<impl Iterator<Item = (&str, Field<'_>)>> {
    let requests = container.at("resources.requests").entries()?;
    let requested = requests.clone();
    let limits = container.at("resources.limits").entries()?;
    let limits = limits.filter(move |(name, _)| !requested.clone().any(|(key, _)| key == *name));
    Ok(requests.chain(limits))
}

#[derive(Default)]
struct Totals<'a>(Vec<(&'a str, Quantity)>);

impl<'a> Totals<'a> {
    fn fold(
        &mut self,
        amounts: impl Iterator<Item = (&'a str, Field<'a>)>,
        combine: fn(Quantity, Quantity) -> Result<Quantity>,
    ) -> Result<()> {
        for (name, amount) in amounts {
            let amount = amount.quantity()?.unwrap_or_default();
            // Karmada rounds each amount before it adds.
            let amount = match name {
                "cpu" => Quantity::from_millis(amount.millis()?),
                _ if is_counted(name) => amount.units()?.into(),
                _ => continue,
            };
            match self.0.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total = combine(*total, amount)?,
                None => self.0.push((name, combine(Quantity::default(), amount)?)),
            }
        }
        Ok(())
    }

    fn finish(self) -> Vec<(String, Quantity)> {
        let needed = self.0.into_iter().filter(|(_, total)| total.nanos() > 0);
        let in_its_notation = |(name, total): (&str, Quantity)| match is_bytes(name) {
            true => (name.into(), total.with_notation(Notation::Binary)),
            false => (name.into(), total),
        };
        needed.map(in_its_notation).collect()
    }
}

fn is_bytes(name: &str) -> bool {
    matches!(name, "memory" | "ephemeral-storage") || name.starts_with("hugepages-")
}

fn is_counted(name: &str) -> bool {
    is_bytes(name)
        || name == "pods"
        || name.starts_with("attachable-volumes-")
        || name.contains("kubernetes.io/")
        || name.contains('/') && !name.starts_with("requests.")
}
