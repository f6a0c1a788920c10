//! The pods that Spark will ask for.
//!
//! The operator turns the spec's fields into properties for `spark-submit`, where the last of a
//! name wins. It gives `memoryOverheadFactor` before `sparkConf`, and all the others after it.

use wasmada_sdk::jvm::Size;
use wasmada_sdk::prelude::*;

const DEFAULT_HEAP: Size = Size {
    amount: 1.0,
    unit: 3,
};
const LEAST_OVERHEAD: Size = Size::mebibytes(384.0);

pub fn components(app: &Json) -> Result<Vec<Component>> {
    let spec = app.at("spec");
    let component = |name, count| {
        let requirements = Some(Role { spec, name }.needs()?);
        Ok(Replicas {
            count,
            requirements,
        }
        .named(name))
    };
    Ok(vec![
        component("driver", 1)?,
        component("executor", executors(spec)?)?,
    ])
}

fn property<'a>(spec: Field<'a>, name: &str) -> Field<'a> {
    spec.key("sparkConf").key(&format!("spark.{name}"))
}

fn is_on(property: Field) -> bool {
    let spells_true = |text: &str| text.trim_ascii().eq_ignore_ascii_case("true");
    property
        .get()
        .and_then(Json::as_str)
        .is_some_and(spells_true)
}

fn or<'a>(first: Field<'a>, second: Field<'a>) -> Field<'a> {
    if first.exists() { first } else { second }
}

/// As many as Spark starts with.
fn executors(spec: Field) -> Result<i32> {
    let count = |path| or(spec.at(path).if_numeric(), property(spec, path)).count_or(1);
    let mut most = count("executor.instances")?;
    // The operator passes on none of a `dynamicAllocation` that is not enabled.
    let enabled = spec.at("dynamicAllocation.enabled").bool()? == Some(true);
    for path in [
        "dynamicAllocation.initialExecutors",
        "dynamicAllocation.minExecutors",
    ] {
        if enabled {
            most = most.max(count(path)?);
        } else if is_on(property(spec, "dynamicAllocation.enabled")) {
            most = most.max(property(spec, path).count_or(1)?);
        }
    }
    Ok(most)
}

/// The `driver` or an `executor`.
#[derive(Clone, Copy)]
struct Role<'a> {
    spec: Field<'a>,
    name: &'a str,
}

impl<'a> Role<'a> {
    fn pod(self) -> Field<'a> {
        self.spec.key(self.name)
    }

    fn property(self, name: &str) -> Field<'a> {
        property(self.spec, &format!("{}.{name}", self.name))
    }

    /// A field that has a property of the same name.
    fn setting(self, name: &str) -> Field<'a> {
        or(self.pod().key(name), self.property(name))
    }

    fn needs(self) -> Result<Requirements> {
        let mut resource_request = vec![
            ("cpu".into(), self.cpu()?),
            ("memory".into(), self.memory()?),
        ];
        resource_request.extend(self.gpus()?.filter(|(_, gpus)| gpus.nanos() > 0));
        Ok(Requirements {
            resource_request: self.with_other_containers(resource_request)?,
            node_selector: self.node_selector()?,
            priority_class_name: self
                .pod()
                .key("priorityClassName")
                .name()?
                .map(String::from),
            ..Requirements::placement(self.pod())?
        })
    }

    /// Adds those of the pod template, and those that the operator's webhook puts in.
    fn with_other_containers(
        self,
        own: Vec<(String, Quantity)>,
    ) -> Result<Vec<(String, Quantity)>> {
        let template = self.pod().at("template.spec");
        // Spark runs in the container of this name, or else in the first.
        let named = format!("spark-kubernetes-{}", self.name);
        let mut names = template
            .key("containers")
            .items()?
            .map(|one| one.key("name"));
        let main = match names.any(|name| name == &*named) {
            true => None,
            false => template.at("containers[0].name").str()?,
        };
        let added = object! {
            "containers" => self.pod().key("sidecars"),
            "initContainers" => self.pod().key("initContainers"),
        };
        let specs = [template, Field::of(self.name, &added)];
        pod::requests_around(main.unwrap_or(&named), own, &specs)
    }

    /// `cores` counts task slots, and is the pod's request only when that is not given.
    fn cpu(self) -> Result<Quantity> {
        let request = property(
            self.spec,
            &format!("kubernetes.{}.request.cores", self.name),
        );
        let request = or(self.pod().key("coreRequest"), request);
        Ok(or(request, self.setting("cores"))
            .quantity()?
            .unwrap_or(1.into()))
    }

    fn gpus(self) -> Result<Option<(String, Quantity)>> {
        if let Some(name) = self.pod().at("gpu.name").name()? {
            let gpus = self.pod().at("gpu.quantity").if_numeric().quantity()?;
            return Ok(gpus.map(|gpus| (name.into(), gpus)));
        }
        let vendor = self.property("resource.gpu.vendor").name()?;
        let gpus = self.property("resource.gpu.amount").quantity()?;
        Ok(vendor.map(|vendor| format!("{vendor}/gpu")).zip(gpus))
    }

    /// The heap and all that lies outside it, in the finest of their units.
    fn memory(self) -> Result<Quantity> {
        let heap = Size::read(self.setting("memory"))?.unwrap_or(DEFAULT_HEAP);
        let mut parts = vec![heap, self.overhead(heap)?];
        if self.name == "executor" && self.is_in(&["python"])? {
            parts.extend(Size::read(self.property("pyspark.memory"))?);
        }
        if self.name == "executor" && is_on(property(self.spec, "memory.offHeap.enabled")) {
            let size = property(self.spec, "memory.offHeap.size");
            // Here alone a bare number counts bytes.
            parts.extend(match size.numeral() {
                Some(bytes) => Some(Size {
                    amount: bytes.as_f64(),
                    unit: 0,
                }),
                None => Size::read(size)?,
            });
        }
        let unit = parts
            .iter()
            .fold(heap.unit, |unit, part| unit.min(part.unit));
        let amount = parts.iter().map(|part| part.amount_in(unit)).sum();
        Size { amount, unit }.quantity()
    }

    fn overhead(self, heap: Size) -> Result<Size> {
        if let Some(stated) = Size::read(self.setting("memoryOverhead"))? {
            return Ok(stated);
        }
        let least = Size::read(self.property("minMemoryOverhead"))?.unwrap_or(LEAST_OVERHEAD);
        let unit = heap.unit.min(least.unit);
        let amount = (heap.amount_in(unit) * self.overhead_factor()?).max(least.amount_in(unit));
        Ok(Size { amount, unit })
    }

    fn overhead_factor(self) -> Result<f64> {
        let shared = property(self.spec, "kubernetes.memoryOverheadFactor");
        let stated = or(self.property("memoryOverheadFactor"), shared);
        let stated = or(stated, self.spec.key("memoryOverheadFactor").if_numeric());
        match stated.numeral() {
            Some(factor) => Ok(factor.as_f64()),
            None if stated.exists() => Err(stated.error("is not a number")),
            None if self.is_in(&["java", "scala"])? => Ok(0.1),
            // Python and R keep their data outside the heap, so Spark allows them more.
            None => Ok(0.4),
        }
    }

    fn is_in(self, languages: &[&str]) -> Result<bool> {
        let language = self.spec.key("type").str()?.unwrap_or_default();
        Ok(languages
            .iter()
            .any(|known| language.eq_ignore_ascii_case(known)))
    }

    /// The application's labels, and over them the role's.
    fn node_selector(self) -> Result<Vec<(String, String)>> {
        let own = format!("spark.kubernetes.{}.node.selector.", self.name);
        let mut labels: Vec<(String, String)> = Vec::new();
        for (map, prefix) in [
            (
                self.spec.key("sparkConf"),
                "spark.kubernetes.node.selector.",
            ),
            (self.spec.key("nodeSelector"), ""),
            (self.spec.key("sparkConf"), &own),
            (self.pod().key("nodeSelector"), ""),
        ] {
            for (key, value) in map.entries()? {
                if let Some(label) = key.strip_prefix(prefix) {
                    labels.retain(|(known, _)| known != label);
                    labels.push((label.into(), value.str()?.unwrap_or_default().into()));
                }
            }
        }
        Ok(labels)
    }
}
