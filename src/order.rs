//! Sorting and selection that cost the wasm one copy of each. The slice's own methods cost a copy at every use.
//!
//! Each is stable: equal items keep their order.

use std::cmp::Ordering;

/// An item's value as an integer of the same order, and its index.
type Entry = (i64, usize);

/// Sorts by a number, in the order of [`f64::total_cmp`].
pub(crate) fn sort_by_value<T>(items: &mut [T], value: impl Fn(&T) -> f64) {
    let entries = sorted(entries(items.len(), &|index| value(&items[index])), &|_, _| Ordering::Equal);
    arrange(entries, &mut |a, b| items.swap(a, b));
}

/// Sorts by any key. This is slower than by a number.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by_value_then_key(items, |_| 0.0, key);
}

/// Sorts by a number, and by a key where numbers are equal.
pub(crate) fn sort_by_value_then_key<T, K: Ord>(items: &mut [T], value: impl Fn(&T) -> f64, key: impl Fn(&T) -> K) {
    let entries = entries(items.len(), &|index| value(&items[index]));
    let entries = sorted(entries, &|a, b| key(&items[a]).cmp(&key(&items[b])));
    arrange(entries, &mut |a, b| items.swap(a, b));
}

/// Puts at `nth` the item that sorting would, with lesser items before it and greater ones after, in no order.
pub(crate) fn select<T>(items: &mut [T], nth: usize, value: impl Fn(&T) -> f64) {
    let entries = selected(items.len(), nth, &|index| value(&items[index]));
    arrange(entries, &mut |a, b| items.swap(a, b));
}

/// The value that sorting would put at `nth`, if there are that many.
pub(crate) fn nth_least(values: &[f64], nth: usize) -> Option<f64> {
    (nth < values.len()).then(|| values[selected(values.len(), nth, &|index| values[index])[nth].1])
}

/// At most `most` indices below `count`, evenly spread and in order.
pub fn sample(count: usize, most: usize) -> Vec<usize> {
    let taken = count.min(most) as u64;
    (0..taken).map(|i| (i * count as u64 / taken) as usize).collect()
}

fn entries(count: usize, value: &dyn Fn(usize) -> f64) -> Vec<Entry> {
    let ordered = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    (0..count).map(|index| (ordered(value(index).to_bits() as i64), index)).collect()
}

fn sorted(mut entries: Vec<Entry>, break_tie: &dyn Fn(usize, usize) -> Ordering) -> Vec<Entry> {
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| break_tie(a.1, b.1).then(a.1.cmp(&b.1))));
    entries
}

fn selected(count: usize, nth: usize, value: &dyn Fn(usize) -> f64) -> Vec<Entry> {
    let mut entries = entries(count, value);
    entries.select_nth_unstable(nth);
    entries
}

/// Moves each item to the place of its entry, one cycle of the permutation at a time.
fn arrange(mut entries: Vec<Entry>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..entries.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut entries[place].1, place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn they_agree_with_the_stable_sort() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let values = [f64::NEG_INFINITY, -2.0, -1.0, -0.0, 0.0, 1e-300, 3.0, f64::NAN];
        for count in (0..40).chain([1000]) {
            let items: Vec<_> = (0..count).map(|index| (random.random_range(0..values.len()), index)).collect();
            let [mut expected, mut by_value, mut by_key, mut split] = [(); 4].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            sort_by_value(&mut by_value, |item| values[item.0]);
            sort_by_key(&mut by_key, |item| item.0);
            assert_eq!((&by_value, &by_key), (&expected, &expected));

            let (nth, plain) = (count / 3, items.iter().map(|item| values[item.0]).collect::<Vec<_>>());
            assert_eq!(nth_least(&plain, nth).map(f64::to_bits), expected.get(nth).map(|it| values[it.0].to_bits()));
            if count > 0 {
                select(&mut split, nth, |item| values[item.0]);
                split[..nth].sort();
                split[nth + 1..].sort();
                assert_eq!(split, expected);
            }
        }
    }
}
