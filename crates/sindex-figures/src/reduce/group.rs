//! Grouping that keeps the order of a sweep file.

/// Items that share a key, in the order of first appearance.
pub(crate) fn group_by<T, K: PartialEq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(&item);
        // Neighbours usually share a key, so the search starts at the end.
        match groups.iter_mut().rfind(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// The items without repeats, in the order of first appearance.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.iter().rev().any(|known| *known == item) {
            seen.push(item);
        }
    }
    seen
}
