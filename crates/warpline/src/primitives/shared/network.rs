//! Sorting networks of any size, as C text: Batcher's odd-even merge.

use std::fmt::Write;

use crate::lang::Unit;
use crate::primitives::tuning::FINISH_TRIES;
use crate::runtime::Profile;

/// Pairs of wires, of which the first gets the lesser value.
type Exchanges = Vec<(usize, usize)>;

/// Merges two lists of wires whose values rise, and returns the wires in the merged order.
fn merge(a: &[usize], b: &[usize], exchanges: &mut Exchanges) -> Vec<usize> {
    if let (&[a], &[b]) = (a, b) {
        exchanges.push((a, b));
    }
    if a.len() * b.len() <= 1 {
        return [a, b].concat();
    }
    let [even, odd] = [0, 1].map(|from| {
        let half =
            |wires: &[usize]| wires.iter().copied().skip(from).step_by(2).collect::<Vec<_>>();
        merge(&half(a), &half(b), exchanges)
    });
    let mut merged = vec![even[0]];
    for i in 0..even.len() {
        let pair = [odd.get(i), even.get(i + 1)];
        if let [Some(&low), Some(&high)] = pair {
            exchanges.push((low, high));
        }
        merged.extend(pair.into_iter().flatten());
    }
    merged
}

fn sort(wires: &[usize], exchanges: &mut Exchanges) -> Vec<usize> {
    if wires.len() <= 1 {
        return wires.to_vec();
    }
    let (a, b) = wires.split_at(wires.len() / 2);
    let (a, b) = (sort(a, exchanges), sort(b, exchanges));
    merge(&a, &b, exchanges)
}

/// The network for `len` wires. With a `seam`, the wires before it and from it are in order already.
fn network(len: usize, seam: Option<usize>) -> (Exchanges, Vec<usize>) {
    let (wires, mut exchanges) = (Vec::from_iter(0..len), Vec::new());
    let order = match seam {
        Some(seam) => merge(&wires[..seam], &wires[seam..], &mut exchanges),
        None => sort(&wires, &mut exchanges),
    };
    (exchanges, order)
}

/// A C function that sorts `len` slots of local memory, in registers.
fn function(name: &str, len: usize, seam: Option<usize>) -> String {
    let (exchanges, order) = network(len, seam);
    let mut text = format!("INLINE void {name}(LOCAL Slot* slots) {{\n  SlotWord least;\n");
    for wire in 0..len {
        let _ = writeln!(text, "  SlotWord r{wire} = slots[{wire}];");
    }
    for (a, b) in exchanges {
        let _ = writeln!(
            text,
            "  least = LESSER(r{a}, r{b}); r{b} = GREATER(r{a}, r{b}); r{a} = least;"
        );
    }
    for (place, wire) in order.iter().enumerate() {
        let _ = writeln!(text, "  slots[{place}] = (Slot)r{wire};");
    }
    text + "}"
}

/// Defines `SORTING_NETWORK(EXCHANGE)` for `len` wires, a power of two. It names each exchange's two wires, and its number.
pub(in crate::primitives) fn declare_network(unit: &mut Unit, len: usize) {
    let (exchanges, order) = network(len, None);
    assert!(order.is_sorted(), "so many wires end in their own order");
    let steps = exchanges
        .iter()
        .enumerate()
        .map(|(number, (a, b))| format!("EXCHANGE({a}, {b}, {number}) "));
    unit.define("SORTING_NETWORK(EXCHANGE)", String::from_iter(steps));
}

/// Appends `windows.h`. `types` name a slot in local memory, and one in a register.
pub(in crate::primitives) fn declare_windows(
    unit: &mut Unit,
    profile: &Profile,
    types: [&str; 2],
    [lanes, window, bins_each]: [usize; 3],
) {
    unit.append(&format!("typedef {} Slot;\ntypedef {} SlotWord;", types[0], types[1]));
    unit.define("FINISH_LANES", lanes);
    unit.define("WINDOW", window);
    unit.define("BINS_EACH", bins_each);
    unit.define("TRIES", FINISH_TRIES.get(profile));
    unit.append(&function("sort_window", window, None));
    unit.append(&function("merge_window", window, Some(window - window / 2)));
    unit.append(include_str!("windows.h"));
}

#[cfg(test)]
mod tests {
    use super::network;

    /// A network that sorts every input of zeros and ones sorts every input.
    #[test]
    fn networks_sort_all_zeros_and_ones() {
        for (len, seam) in
            (1..=13).chain([17]).flat_map(|len| [(len, None), (len, Some(len - len / 2))])
        {
            let (exchanges, order) = network(len, seam);
            for bits in 0..1u32 << len {
                let mut values: Vec<u32> = (0..len).map(|wire| bits >> wire & 1).collect();
                if seam
                    .is_some_and(|seam| !values[..seam].is_sorted() || !values[seam..].is_sorted())
                {
                    continue;
                }
                for &(a, b) in &exchanges {
                    (values[a], values[b]) = (values[a].min(values[b]), values[a].max(values[b]));
                }
                assert_eq!(order.len(), len);
                assert!(
                    order.iter().map(|&wire| values[wire]).is_sorted(),
                    "{len} wires, {bits:b}"
                );
            }
        }
    }
}
