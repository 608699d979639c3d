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
/// These mean an index only above numbers that count the rows. R's `read.csv` calls one `X`.
const COUNTER_NAMES: &[&str] = &[
    "i",
    "j",
    "k",
    "n",
    "t",
    "nr",
    "nr.",
    "n°",
    "num",
    "number",
    "line",
    "record",
    "entry",
    "case",
    "subject",
    "observation",
    "trial",
    "run",
    "frame",
    "shot",
    "scan",
    "point",
    "step",
    "level_0",
];
/// LabVIEW writes this column for the time even if it logs none.
const UNUSED_TIME_NAME: &str = "X_Value";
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
    is_one_of(name, REMARK_NAMES) || name == UNUSED_TIME_NAME
}

/// Whether a name says no more than that its column counts: a word for that, or a default of pandas or R.
pub(super) fn is_counter_name(name: &str) -> bool {
    is_one_of(name, COUNTER_NAMES) || ["X", "V1", "0"].contains(&name)
}

pub(super) fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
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
