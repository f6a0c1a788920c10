use crate::{Error, Field, Json, Number, Path, Result, object};

/// What Karmada knows of an object in one member cluster.
#[derive(Clone, Debug, Default)]
pub struct Member {
    /// The cluster's name.
    pub cluster: String,
    /// What the member reported. It is null before the first report, and while an apply fails.
    pub status: Json,
    /// Whether the last apply succeeded.
    pub applied: bool,
    /// Why it did not, or empty.
    pub applied_message: String,
    /// `Healthy`, `Unhealthy`, `Unknown`, or empty.
    pub health: String,
}

impl Member {
    /// A member that has applied the object and reported this status.
    pub fn new(cluster: &str, status: Json) -> Self {
        Self {
            cluster: cluster.into(),
            status,
            applied: true,
            ..Self::default()
        }
    }

    /// A field of the reported status. Its errors name the cluster.
    pub fn at(&self, path: impl Path) -> Field<'_> {
        Field::of(&self.cluster, &self.status).at(path)
    }
}

/// A template's status while it is being worked out from the members'.
/// It starts as the template has it, so a field that is not set here is kept.
///
/// ```
/// # use wasmada_sdk::prelude::*;
/// let template = object! { "status" => object! { "note" => "kept" } };
/// let members = ["a", "b"].map(|name| Member::new(name, object! { "ready" => 2 }));
/// let mut status = Aggregation::new(&template, &members);
/// status.sum(["ready"]).unwrap();
/// assert_eq!(status.finish(), Some(object! { "note" => "kept", "ready" => 4 }));
/// ```
pub struct Aggregation<'a> {
    /// The resource template, as it was before this aggregation.
    pub template: &'a Json,
    /// The members, of which there are none while the template is scheduled nowhere.
    pub members: &'a [Member],
    changed: Option<Json>,
}

impl<'a> Aggregation<'a> {
    /// Starts from the template's status.
    pub fn new(template: &'a Json, members: &'a [Member]) -> Self {
        Self {
            template,
            members,
            changed: None,
        }
    }

    /// The status so far, to change in any way.
    pub fn edit(&mut self) -> &mut Json {
        let current = || self.template.at("status").get().cloned();
        self.changed
            .get_or_insert_with(|| current().unwrap_or_else(|| object! {}))
    }

    /// Sets a field of the status.
    pub fn set(&mut self, path: impl Path, value: impl Into<Json>) -> Result<()> {
        self.edit().set(path, value)
    }

    /// A field's values, from the members that report it.
    pub fn reported<P: Path>(&self, path: P) -> Result<Vec<Field<'a>>> {
        let mut fields = Vec::with_capacity(self.members.len());
        for field in self.members.iter().map(|member| member.at(&path)) {
            fields.extend(field.value()?.map(|_| field));
        }
        Ok(fields)
    }

    /// The sum of a field over the members, which is exact for whole numbers.
    pub fn total(&self, path: impl Path) -> Result<Json> {
        let (mut whole, mut fractional) = (0_i64, None);
        for field in self.members.iter().map(|member| member.at(&path)) {
            let Some(number) = field.number()? else {
                continue;
            };
            let too_large = || field.error("makes the sum too large");
            match number.as_i64() {
                Some(part) => whole = whole.checked_add(part).ok_or_else(too_large)?,
                None if number.as_f64().abs() >= i64::MAX as f64 => return Err(too_large()),
                None => *fractional.get_or_insert(0.0) += number.as_f64(),
            }
        }
        match fractional {
            None => Ok(whole.into()),
            Some(rest) => Number::from_f64(whole as f64 + rest)
                .map(Json::from)
                .ok_or_else(|| Error::new("a sum is not a number")),
        }
    }

    /// Sets each field to its sum over the members, which is 0 if none reports it.
    pub fn sum(&mut self, paths: impl IntoIterator<Item = impl Path>) -> Result<()> {
        paths
            .into_iter()
            .try_for_each(|path| self.set(&path, self.total(&path)?))
    }

    /// Sets each field to the last text that a member reports for it, or to `""`.
    /// Without members, the fields are kept.
    pub fn last_text(&mut self, paths: impl IntoIterator<Item = impl Path>) -> Result<()> {
        for path in paths.into_iter().filter(|_| !self.members.is_empty()) {
            let mut last = None;
            for member in self.members {
                last = member.at(&path).name()?.or(last);
            }
            self.set(path, last.unwrap_or_default())?;
        }
        Ok(())
    }

    /// The new status, or nothing if it is unchanged.
    pub fn finish(self) -> Option<Json> {
        self.changed
            .filter(|status| match self.template.at("status").get() {
                Some(current) => status != current,
                None => *status != object! {},
            })
    }
}
