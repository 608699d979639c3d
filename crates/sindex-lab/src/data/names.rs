//! What the name of a column or variable says about it, and how names are matched and listed.

/// These mean the labels when nothing is named `y`.
const LABEL_NAMES: &[&str] = &["label", "labels", "target", "intensity", "response"];
const INDEX_NAMES: &[&str] = &[
    "id",
    "index",
    "idx",
    "row",
    "rowid",
    "rownames",
    "row.names",
    "sample",
    "name",
    "no",
    "no.",
    "obs",
    "#",
];
const INDEX_ENDINGS: &[&str] = &["_id", " id", ".id"];
const REMARK_NAMES: &[&str] = &[
    "remark",
    "remarks",
    "note",
    "notes",
    "comment",
    "comments",
    "description",
];

/// The most items that a message lists, so that it stays a few lines long.
const MOST_LISTED: usize = 12;

/// Whether `name` is among `known`, in any letter case.
pub(super) fn is_one_of(name: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether it is a word for the labels, other than `y`.
pub(super) fn is_label_name(name: &str) -> bool {
    is_one_of(name, LABEL_NAMES)
}

pub(super) fn is_remark_name(name: &str) -> bool {
    is_one_of(name, REMARK_NAMES)
}

pub(super) fn is_index_name(name: &str) -> bool {
    let name = name.to_lowercase();
    INDEX_NAMES.contains(&name.as_str()) || INDEX_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// pandas and R write an index with no name, and call it `Unnamed: 0` or `...1` when they read it back.
pub(super) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.to_lowercase().starts_with("unnamed: 0") || name == "...1"
}

/// The items whose name is spelled exactly as `wanted`, or failing that in another letter case.
pub(super) fn matching<'a, T: Copy>(
    items: impl Iterator<Item = T> + Clone,
    name_of: impl Fn(T) -> &'a str,
    wanted: &str,
) -> Vec<T> {
    let exact: Vec<T> = items.clone().filter(|&item| name_of(item) == wanted).collect();
    if !exact.is_empty() {
        return exact;
    }

    let wanted = wanted.to_lowercase();
    items.filter(|&item| name_of(item).to_lowercase() == wanted).collect()
}

/// The first few of `items`, for a message.
pub(super) fn listed(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let shown: Vec<String> = items.by_ref().take(MOST_LISTED).collect();
    if shown.is_empty() {
        return "nothing".into();
    }

    match items.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
