//! The size of a `jobManager` or a `taskManager`, as the operator reads it.

use wasmada_sdk::prelude::*;

/// Each of Flink's units is a power of 1024.
const UNITS: [(&[&str], &str); 5] = [
    (&["", "B", "BYTES"], ""),
    (&["K", "KB", "KIBIBYTES"], "Ki"),
    (&["M", "MB", "MEBIBYTES"], "Mi"),
    (&["G", "GB", "GIBIBYTES"], "Gi"),
    (&["T", "TB", "TEBIBYTES"], "Ti"),
];

/// What a manager's pod requests, with the containers that the pod templates put beside Flink's.
pub fn requests(spec: Field, manager: &str) -> Result<Vec<(String, Quantity)>> {
    let own = [
        ("cpu", cpu(spec, manager)?),
        ("memory", memory(spec, manager)?),
    ]
    .into_iter();
    let own = own.filter_map(|(name, amount)| Some((name.into(), amount?)));
    let pods = [spec, spec.key(manager)].map(|owner| owner.at("podTemplate.spec"));
    pod::requests_around("flink-main-container", own.collect(), &pods)
}

fn cpu(spec: Field, manager: &str) -> Result<Option<Quantity>> {
    let option = format!("kubernetes.{}.cpu", manager.to_ascii_lowercase());
    let options = [format!("{option}.amount"), option];
    amount(spec, manager, "cpu", &options)?.quantity()
}

fn memory(spec: Field, manager: &str) -> Result<Option<Quantity>> {
    let option = format!("{}.memory.process.size", manager.to_ascii_lowercase());
    let amount = amount(spec, manager, "memory", &[option])?;
    let Some(Json::String(text)) = amount.value()? else {
        return amount.quantity();
    };
    let fault = || amount.error("is not an amount of memory, such as 2048m or 2Gi");
    bytes(text).ok_or_else(fault).map(Some)
}

/// `resources` displaces the older `resource` whole, and either comes before Flink's options.
fn amount<'a>(spec: Field<'a>, manager: &str, name: &str, options: &[String]) -> Result<Field<'a>> {
    let manager = spec.key(manager);
    let lists = [
        manager.at("resources.requests"),
        manager.at("resources.limits"),
    ];
    let mut places = vec![manager.key("resource").key(name)];
    if lists[0]
        .entries()?
        .chain(lists[1].entries()?)
        .next()
        .is_some()
    {
        places = lists.map(|list| list.key(name)).into();
    }
    places.extend(
        options
            .iter()
            .map(|option| spec.key("flinkConfiguration").key(option)),
    );
    Ok(*places
        .iter()
        .find(|place| place.exists())
        .unwrap_or(&places[0]))
}

/// A whole number with one of Flink's units, so `2048m` is 2Gi. Anything else is a quantity,
/// in either case and with or without a `B`, so `1.5g` is 1.5 × 10⁹ bytes.
fn bytes(text: &str) -> Option<Quantity> {
    let text = text
        .split_ascii_whitespace()
        .collect::<String>()
        .to_ascii_uppercase();
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let quantity = match UNITS.iter().find(|(names, _)| names.contains(&unit)) {
        Some((_, suffix)) => [&text[..text.len() - unit.len()], suffix].concat(),
        None => text.strip_suffix('B').unwrap_or(&text).replace('I', "i"),
    };
    quantity.parse().ok()
}
