//! Searches a binary tree in an array, whose root is at 1 and whose second half has a leaf for each slot.

/// The first slot from `from` on that passes a test. A node must pass if any leaf below it does.
#[inline]
pub(super) fn first_slot<T>(tree: &[T], from: usize, passes: impl Fn(&T) -> bool) -> Option<usize> {
    let leaves = tree.len() / 2;
    let mut node = if from == 0 { 1 } else { leaves + from };
    loop {
        match (passes(tree.get(node)?), node >= leaves) {
            (true, true) => return Some(node - leaves),
            (true, false) => node *= 2,
            (false, _) if (node + 1).is_power_of_two() => return None,
            (false, _) => node = (node + 1) >> (node + 1).trailing_zeros(),
        }
    }
}
