//! A linear memory, as the pages in which it differs from another.

const PAGE: usize = 4 << 10;
static ZEROS: [u8; PAGE] = [0; PAGE];

/// Runs of whole pages, each with its address, in order.
#[derive(Default)]
pub(crate) struct Pages(Vec<(usize, Box<[u8]>)>);

impl Pages {
    /// Those that are not all zeros.
    pub(crate) fn of(memory: &[u8]) -> Self {
        Self::default().changes_to(memory)
    }

    /// What to write over these pages, with zeros between them, to get exactly `memory`.
    pub(crate) fn changes_to(&self, memory: &[u8]) -> Self {
        let pages = |(at, run)| (at..).step_by(PAGE).zip(<[u8]>::chunks(run, PAGE));
        let mut own = self.runs().flat_map(pages).peekable();
        let mut changed = Vec::<(usize, usize)>::new();
        for (at, page) in pages((0, memory)) {
            let old = own.next_if(|(own, _)| *own == at);
            if page == old.map_or(&ZEROS[..page.len()], |(_, old)| old) {
                continue;
            }
            match changed.last_mut() {
                Some((_, end)) if *end == at => *end += page.len(),
                _ => changed.push((at, at + page.len())),
            }
        }
        let copy = |(start, end)| (start, memory[start..end].into());
        Self(changed.into_iter().map(copy).collect())
    }

    pub(crate) fn write_to(&self, memory: &mut [u8]) {
        for (at, run) in self.runs() {
            memory[at..][..run.len()].copy_from_slice(run);
        }
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.0.iter().map(|(at, run)| (*at, &**run))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.runs().map(|(_, run)| run.len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Five pages, each of which is zeros or ends in 1 or 2, as the digits of `number` say.
    fn memory(number: usize) -> Vec<u8> {
        let mut memory = vec![0; 5 * PAGE];
        for (index, page) in memory.chunks_mut(PAGE).enumerate() {
            page[PAGE - 1] = (number / 3_usize.pow(index as u32) % 3) as u8;
        }
        memory
    }

    #[test]
    fn changes_turn_any_memory_into_any_other_and_hold_only_the_pages_that_differ() {
        let all: Vec<_> = (0..3_usize.pow(5)).map(memory).collect();
        for old in all.iter().step_by(5) {
            let base = Pages::of(old);
            for new in &all {
                let (changes, mut made) = (base.changes_to(new), vec![0; new.len()]);
                base.write_to(&mut made);
                changes.write_to(&mut made);
                assert!(made == *new);
                let pairs = old.chunks(PAGE).zip(new.chunks(PAGE));
                assert_eq!(
                    changes.bytes(),
                    pairs.filter(|(a, b)| a != b).count() * PAGE
                );
            }
        }
    }
}
