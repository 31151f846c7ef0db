//! The part of a transcript that the page holds: a bounded run of consecutive entries.

/// The end of a [`Window`] that the reader is at, and that must stay when rows are dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Oldest,
    Newest,
}

#[derive(Debug, Clone)]
pub struct Window<T> {
    /// The `seq` of the first row.
    first: u32,
    rows: Vec<T>,
}

impl<T> Default for Window<T> {
    fn default() -> Self {
        Self { first: 1, rows: Vec::new() }
    }
}

impl<T> Window<T> {
    pub const CAPACITY: usize = 150;

    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    pub fn first_seq(&self) -> u32 {
        self.first
    }

    /// Zero while there are no rows.
    pub fn last_seq(&self) -> u32 {
        self.first + self.rows.len() as u32 - 1
    }

    /// Takes in consecutive `rows`, of which the first has the `seq` `start`. Rows already held stay as they are.
    /// Across a gap only one side can stay, and `keep` says which.
    pub fn absorb(&mut self, start: u32, mut rows: Vec<T>, keep: Keep) {
        if rows.is_empty() {
            return;
        }
        let (end, held_end) = (start + rows.len() as u32, self.last_seq() + 1);
        if self.rows.is_empty() || (start > held_end && keep == Keep::Newest) {
            (self.first, self.rows) = (start, rows);
        } else if start <= held_end && end >= self.first {
            self.rows.extend(rows.drain(rows.len().min((held_end - start) as usize)..));
            rows.truncate(self.first.saturating_sub(start) as usize);
            self.rows.splice(..0, rows);
            self.first = self.first.min(start);
        }
        let excess = self.rows.len().saturating_sub(Self::CAPACITY);
        match keep {
            Keep::Oldest => self.rows.truncate(Self::CAPACITY),
            Keep::Newest => {
                self.rows.drain(..excess);
                self.first += excess as u32;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn absorb(window: &mut Window<u32>, seqs: std::ops::Range<u32>, keep: Keep) -> (u32, u32) {
        window.absorb(seqs.start, seqs.collect(), keep);
        (window.first_seq(), window.last_seq())
    }

    #[test]
    fn a_gap_moves_only_a_reader_who_follows_the_end() {
        let mut window = Window::default();
        absorb(&mut window, 1..11, Keep::Newest);
        assert_eq!(absorb(&mut window, 50..60, Keep::Oldest), (1, 10));
        assert_eq!(absorb(&mut window, 50..60, Keep::Newest), (50, 59));
    }

    #[test]
    fn paging_drops_rows_at_the_far_end() {
        let mut window = Window::default();
        assert_eq!(absorb(&mut window, 101..251, Keep::Newest), (101, 250));
        assert_eq!(absorb(&mut window, 81..101, Keep::Oldest), (81, 230));
        assert_eq!(absorb(&mut window, 221..241, Keep::Newest), (91, 240));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn rows_stay_bounded_and_are_never_doubled_or_missing(
            pages in proptest::collection::vec((1..400u32, 0..200u32, any::<bool>()), 0..30),
        ) {
            let mut window = Window::default();
            for (start, count, newest) in pages {
                let (first, last) = absorb(&mut window, start..start + count, if newest { Keep::Newest } else { Keep::Oldest });
                prop_assert_eq!(window.rows(), (first..=last).collect::<Vec<_>>());
                prop_assert!(window.rows().len() <= Window::<u32>::CAPACITY);
            }
        }
    }
}
