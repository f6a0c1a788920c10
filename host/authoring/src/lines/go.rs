//! The lines of Go, from the table that its runtime keeps for tracebacks.
//!
//! That table goes by Go's own program counter, which numbers the places in a function. The
//! function opens with a `br_table` from each number to a block, and the code for the number
//! follows that block's `end`.

use anyhow::{Context, Result};
use wasmada_sandbox::Lines;
use wasmparser::{BinaryReader, DataKind, FunctionBody, Operator};

use super::Parts;

/// The format since Go 1.20, with instructions of 1 byte and pointers of 8.
const HEADER: [u8; 8] = [0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8];
/// Go's number for the first function.
const FIRST: usize = 0x1000;

type Place<'a> = Option<(&'a str, u32)>;

pub(super) fn read(parts: &Parts, module: &str) -> Result<Lines> {
    let memory = memory(parts)?;
    let starts = (0..memory.len()).filter(|at| memory[*at..].starts_with(&HEADER));
    let functions = (starts.into_iter())
        .find_map(|start| Table(&memory[start..]).functions(module, parts.bodies.len()))
        .context("this Go has a table of lines in an unknown format")?;
    let mut lines = Lines::default();
    for (index, places) in functions {
        for (offset, place) in follow(&parts.bodies[index], &places)? {
            lines.push(parts.first + index as u32, offset, place);
        }
    }
    Ok(lines)
}

/// The memory as it starts.
fn memory(parts: &Parts) -> Result<Vec<u8>> {
    let mut memory = Vec::new();
    for segment in &parts.data {
        if let DataKind::Active { offset_expr, .. } = &segment.kind
            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
        {
            let range = value as usize..value as usize + segment.data.len();
            memory.resize(memory.len().max(range.end), 0);
            memory[range].copy_from_slice(segment.data);
        }
    }
    Ok(memory)
}

#[derive(Clone, Copy)]
struct Table<'a>(&'a [u8]);

impl<'a> Table<'a> {
    fn word(self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.0.get(at..)?.first_chunk()?) as usize)
    }

    fn from(self, at: usize) -> Option<Self> {
        self.0.get(at..).map(Self)
    }

    /// Each function that has code of the module, with the place of each of its numbers.
    fn functions(self, module: &str, bodies: usize) -> Option<Vec<(usize, Vec<Place<'a>>)>> {
        let part = |field: usize| self.from(self.word(8 * field)?);
        let (units, names, values, functions) = (part(5)?, part(6)?, part(7)?, part(8)?);
        let mut found = Vec::new();
        for entry in 0..self.word(8).filter(|count| *count <= bodies)? {
            let own = functions.from(functions.word(8 * entry + 4)?)?;
            let series = |field| own.word(field).and_then(|at| values.series(at));
            let place = |(file, line): (i32, i32)| {
                let name =
                    names.from(units.word(4 * (own.word(32)? + usize::try_from(file).ok()?))?)?;
                let name = std::ffi::CStr::from_bytes_until_nul(name.0)
                    .ok()?
                    .to_str()
                    .ok()?;
                // Go puts the jump of an empty loop on line 1, for the sake of debuggers.
                let line = u32::try_from(line).ok().filter(|line| *line > 1)?;
                Some((name.strip_prefix(module)?.strip_prefix('/')?, line))
            };
            let places = Vec::from_iter(series(20)?.into_iter().zip(series(24)?).map(place));
            if places.iter().any(Option::is_some) {
                // Some releases give the counter of the function's start, and others its upper half.
                let number = own.word(0)?;
                let number = if number >= FIRST << 16 {
                    number >> 16
                } else {
                    number
                };
                found.push((number.checked_sub(FIRST).filter(|at| *at < bodies)?, places));
            }
        }
        (!found.is_empty()).then_some(found)
    }

    /// A value for each number of a function. They are stored as changes and lengths.
    fn series(self, at: usize) -> Option<Vec<i32>> {
        let (mut reader, mut value, mut all) =
            (BinaryReader::new(self.0.get(at..)?, 0), -1, Vec::new());
        while at > 0 && all.len() < 1 << 16 {
            let change = reader.read_var_u32().ok()?;
            if change == 0 && !all.is_empty() {
                break;
            }
            value += (change >> 1) as i32 ^ -((change & 1) as i32);
            let length = reader.read_var_u32().ok()?.min(1 << 16);
            all.extend((0..length).map(|_| value));
        }
        Some(all)
    }
}

/// The offsets in a function's body at which each place begins.
fn follow<'a>(body: &FunctionBody, places: &[Place<'a>]) -> Result<Vec<(u32, Place<'a>)>> {
    let mut rows = vec![(0, places[0])];
    let (mut blocks, mut looping, mut loops) = (Vec::new(), None, Vec::new());
    // The depth within the current block, and how many blocks have begun.
    let (mut depth, mut begun, mut constant, mut target) = (0, 0, 0, None);
    for step in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, at) = step?;
        let at = (at - body.range().start) as u32;
        match operator {
            Operator::Loop { .. } if blocks.is_empty() => looping = Some(at),
            Operator::BrTable { targets } if blocks.is_empty() => {
                blocks = targets.targets().collect::<Result<_, _>>()?;
                blocks.push(targets.default());
            }
            _ if blocks.is_empty() => {}
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } => depth += 1,
            Operator::End if depth > 0 => depth -= 1,
            Operator::End => {
                // A block ends with its one call, so its last line is the one that a stack has.
                let own = blocks
                    .iter()
                    .zip(places)
                    .filter(|(block, _)| **block == begun);
                let place = own.filter_map(|(_, place)| *place).next_back();
                rows.push((at, place.or(rows[rows.len() - 1].1)));
                begun += 1;
            }
            Operator::I32Const { value } => constant = value as usize,
            Operator::LocalSet { local_index: 0 } => target = blocks.get(constant).copied(),
            Operator::Br { .. } => loops.extend(target.take().filter(|block| *block < begun)),
            _ => {}
        }
    }
    // Every jump goes by way of one loop, where a tick finds a loop that calls nothing. That says
    // which function it is in, and which loop only if there is just one.
    loops.dedup();
    if let (Some(at), [block]) = (looping, &loops[..]) {
        rows.insert(1, (at, rows[*block as usize + 1].1));
    }
    Ok(rows)
}
