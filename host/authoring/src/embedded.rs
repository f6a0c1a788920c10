//! The files of the checkout that `build.rs` lists.

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The files below a folder, with their paths from it.
pub(super) fn below(folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter_map(move |(path, bytes)| {
        Some((path.strip_prefix(folder)?.strip_prefix('/')?, *bytes))
    })
}

/// One file of text.
pub(super) fn text(path: &str) -> &'static str {
    let file = FILES.iter().find(|(own, _)| *own == path);
    str::from_utf8(file.expect("it is embedded").1).expect("it is text")
}
