//! The lines of Rust and C.

use std::path::Path;

use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use anyhow::Result;
use wasmada_sandbox::Lines;

use super::Parts;

pub(super) fn read(parts: &Parts, project: &str) -> Result<Lines> {
    let context = Context::from_dwarf(Dwarf::load(|id| {
        let section = parts.custom.iter().find(|(name, _)| *name == id.name());
        anyhow::Ok(EndianSlice::new(
            section.map_or(&[], |own| own.1),
            LittleEndian,
        ))
    })?)?;
    let own = |file: &str| {
        let path = Path::new(file).strip_prefix(project).ok()?;
        let path: std::path::PathBuf = path.components().collect();
        let is_ours = path
            .iter()
            .any(|part| part.as_encoded_bytes().starts_with(b"."));
        (!is_ours).then(|| path.display().to_string())
    };

    let mut lines = Lines::default();
    for (function, body) in (parts.first..).zip(&parts.bodies) {
        let [start, end] =
            [body.range().start, body.range().end].map(|at| (at - parts.code) as u64);
        let mut is_first = true;
        for (address, _, location) in context.find_location_range(start, end)? {
            // The innermost of the author's, which may have had the library's code inlined.
            let mut frames = context.find_frames(address).skip_all_loads()?;
            let mut place = None;
            while let (None, Some(frame)) = (&place, frames.next()?) {
                place = frame
                    .location
                    .and_then(|at| Some((own(at.file?)?, at.line?)));
            }
            // Code of no line at all belongs to what precedes it.
            if place.is_some() || location.line.is_some() {
                let offset = address.saturating_sub(start) as u32;
                let offset = if std::mem::take(&mut is_first) {
                    0
                } else {
                    offset
                };
                lines.push(
                    function,
                    offset,
                    place.as_ref().map(|(file, line)| (&**file, *line)),
                );
            }
        }
    }
    Ok(lines)
}
