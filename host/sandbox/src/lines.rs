//! Which of a module's code comes from which of its author's lines. `wasmada build` writes this in
//! place of the compiler's debugging information, which is many times the size of the code.

use wasm_encoder::{CustomSection, Encode, NameSection, Section};
use wasmparser::{BinaryReader, Parser, Payload};

/// The name of the core module that the lines are about.
pub(crate) const MODULE: &str = "wasmada:author";
const SECTION: &str = "wasmada:lines";

/// The places of a core module's code.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lines {
    files: Vec<String>,
    /// Function, offset in its body, file and line, in order. Each holds until the function's next,
    /// and line 0 is code that is not the author's.
    rows: Vec<[u32; 4]>,
}

impl Lines {
    /// Says where a function's code comes from, from an offset on. Call it in the order of the code.
    pub fn push(&mut self, function: u32, offset: u32, place: Option<(&str, u32)>) {
        let (file, line) = place.map_or((0, 0), |(name, line)| {
            let known = self.files.iter().position(|file| file == name);
            self.files.extend(known.is_none().then(|| name.into()));
            (known.unwrap_or(self.files.len() - 1) as u32, line)
        });
        let before = match self.rows.last() {
            Some(&[own, _, file, line]) if own == function => (file, line),
            _ => (0, 0),
        };
        if before != (file, line) {
            self.rows.push([function, offset, file, line]);
        }
    }

    /// Adds them to a core module, which must have no section of names.
    pub fn append_to(&self, module: &mut Vec<u8>) {
        let mut names = NameSection::new();
        names.module(MODULE);
        names.append_to(module);

        let mut data = Vec::new();
        self.files.len().encode(&mut data);
        self.files.iter().for_each(|file| file.encode(&mut data));
        self.rows.iter().flatten().for_each(|n| n.encode(&mut data));
        let (name, data) = (SECTION.into(), data.into());
        CustomSection { name, data }.append_to(module);
    }

    /// Those in a component, if it has any that can be read.
    pub(crate) fn find(wasm: &[u8]) -> Option<Self> {
        let data = Parser::new(0).parse_all(wasm).find_map(|part| match part {
            Ok(Payload::CustomSection(own)) if own.name() == SECTION => Some(own.data()),
            _ => None,
        })?;
        let (mut reader, mut lines) = (BinaryReader::new(data, 0), Self::default());
        for _ in 0..reader.read_var_u32().ok()? {
            lines.files.push(reader.read_string().ok()?.into());
        }
        while !reader.eof() {
            let mut next = || reader.read_var_u32().ok();
            lines.rows.push([next()?, next()?, next()?, next()?]);
        }
        Some(lines)
    }

    /// The place of an instruction, as `FILE:LINE`, if it is the author's.
    pub(crate) fn at(&self, function: u32, offset: u32) -> Option<String> {
        let after = (self.rows).partition_point(|row| (row[0], row[1]) <= (function, offset));
        let [own, _, file, line] = self.rows[after.checked_sub(1)?];
        let file = self.files.get(file as usize)?;
        (own == function && line > 0).then(|| format!("{file}:{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_holds_until_the_next_and_never_past_its_function() {
        let mut written = Lines::default();
        written.push(3, 5, Some(("a.rs", 7)));
        written.push(3, 9, None);
        written.push(3, 20, Some(("b.rs", 1)));
        written.push(5, 0, Some(("b.rs", 1)));
        let mut module = wasm_encoder::Module::new().finish();
        written.append_to(&mut module);

        let read = Lines::find(&module).unwrap();
        let asked = [(2, 6), (3, 4), (3, 8), (3, 9), (3, 99), (4, 0), (5, 0)];
        let places = asked.map(|(function, offset)| read.at(function, offset).unwrap_or_default());
        assert_eq!(places, ["", "", "a.rs:7", "", "b.rs:1", "", "b.rs:1"]);
    }
}
