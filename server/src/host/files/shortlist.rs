//! The first results in order, out of many that threads offer in any order.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// Keeps the longest run of lowest keys whose costs fit a budget, so what it ends with does not depend on timing.
pub struct Shortlist<K, V>(Mutex<State<K, V>>);

struct State<K, V> {
    kept: BTreeMap<K, (V, usize)>,
    spent: usize,
    budget: usize,
    /// The lowest key that did not fit.
    dropped: Option<K>,
}

impl<K: Ord, V> Shortlist<K, V> {
    pub fn new(budget: usize) -> Self {
        Self(Mutex::new(State { kept: BTreeMap::new(), spent: 0, budget, dropped: None }))
    }

    /// Whether a key can still get in, given how it compares with one that did not. Work on others can be skipped.
    pub fn has_room(&self, is_before: impl FnOnce(&K) -> bool) -> bool {
        self.0.lock().dropped.as_ref().is_none_or(is_before)
    }

    pub fn offer(&self, key: K, value: V, cost: usize) {
        let state = &mut *self.0.lock();
        if state.dropped.as_ref().is_some_and(|dropped| key >= *dropped) {
            return;
        }
        state.spent += cost;
        state.spent -= state.kept.insert(key, (value, cost)).map_or(0, |(_, cost)| cost);
        while state.spent > state.budget
            && let Some((key, (_, cost))) = state.kept.pop_last()
        {
            state.spent -= cost;
            state.dropped = Some(key);
        }
    }

    /// The results in order, and whether there were more.
    pub fn finish(self) -> (Vec<(K, V)>, bool) {
        let state = self.0.into_inner();
        (state.kept.into_iter().map(|(key, (value, _))| (key, value)).collect(), state.dropped.is_some())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn the_order_of_offers_does_not_matter(keys in Just(Vec::from_iter(0..30usize)).prop_shuffle(), budget in 0..99usize) {
            let cost = |key: usize| key * 7 % 5;
            let list = Shortlist::new(budget);
            keys.iter().for_each(|&key| list.offer(key, (), cost(key)));
            let fits = (0..30).take_while(|&last| (0..=last).map(cost).sum::<usize>() <= budget);
            let expected: Vec<_> = fits.map(|key| (key, ())).collect();
            prop_assert_eq!(list.finish(), (expected.clone(), expected.len() < 30));
        }
    }
}
