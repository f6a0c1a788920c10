/// The way to a field: `"spec.replicas"`, `"spec.groups[0].replicas"`, or, where a key has dots or
/// brackets of its own, `["metadata", "labels", "app.kubernetes.io/name"]`.
pub trait Path {
    /// The keys, outermost first. In a written path, an index is one, with its brackets.
    fn keys(&self) -> impl Iterator<Item = &str>;

    /// Whether it is written as one string, in which brackets are not part of a key.
    fn is_written(&self) -> bool {
        false
    }
}

impl Path for str {
    fn keys(&self) -> impl Iterator<Item = &str> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let mut bytes = rest.bytes().enumerate();
            let end = bytes.find(|&(at, byte)| byte == b'.' || byte == b'[' && at > 0);
            let (key, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
            let any = !rest.is_empty();
            rest = after.strip_prefix('.').unwrap_or(after);
            any.then_some(key)
        })
    }

    fn is_written(&self) -> bool {
        true
    }
}

impl Path for String {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.as_str().keys()
    }

    fn is_written(&self) -> bool {
        true
    }
}

impl<K: AsRef<str>> Path for [K] {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(K::as_ref)
    }
}

impl<K: AsRef<str>, const N: usize> Path for [K; N] {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.as_slice().keys()
    }
}

impl<P: Path + ?Sized> Path for &P {
    fn keys(&self) -> impl Iterator<Item = &str> {
        (**self).keys()
    }

    fn is_written(&self) -> bool {
        (**self).is_written()
    }
}

/// Whether one of a path's keys is meant for a list.
pub(crate) fn is_bracketed(path: &impl Path, key: &str) -> bool {
    path.is_written() && key.starts_with('[')
}

/// The number in `[0]`.
pub(crate) fn index(key: &str) -> Option<usize> {
    key.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
}

pub(crate) const BAD_BRACKETS: &str = "has a path with brackets that hold no index; \
    write an item as list[0], and a path with an odd key as an array of keys";
