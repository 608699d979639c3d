//! What the name of a column or variable says about it, and how names are matched and listed.

/// These mean the labels when nothing is named `y`.
const LABEL_NAMES: &[&str] = &["label", "labels", "target", "intensity", "response"];
/// These name what a row is about, whatever whole numbers or words stand under them.
const IDENTIFIER_NAMES: &[&str] = &["id", "sample", "name", "subject", "patient", "participant"];
const IDENTIFIER_ENDINGS: &[&str] = &["_id", " id", ".id"];
/// These can only name the rows of a table.
const ROW_NAMES: &[&str] = &["idx", "rowid", "rownames", "row.names", "level_0", "#"];
/// These mean an index only above values that number the rows: `no` is also a gas, and `obs` what was observed.
const ROW_NUMBER_NAMES: &[&str] = &[
    "index",
    "row",
    "no",
    "no.",
    "nr",
    "nr.",
    "n°",
    "obs",
    "observation",
    "line",
    "record",
    "entry",
    "case",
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

pub(super) fn is_row_name(name: &str) -> bool {
    is_one_of(name, ROW_NAMES)
}

pub(super) fn is_row_number_name(name: &str) -> bool {
    is_one_of(name, ROW_NUMBER_NAMES)
}

/// Whether it is what R or pandas call the first column of a file without a header.
pub(super) fn is_default_name(name: &str) -> bool {
    ["V1", "0"].contains(&name)
}

pub(super) fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}

pub(super) fn is_identifier_name(name: &str) -> bool {
    let name = name.to_lowercase();
    is_one_of(&name, IDENTIFIER_NAMES) || IDENTIFIER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a column of this name and these values, with NaN for words, says which thing each row is about.
pub(super) fn identifies_things(name: &str, values: impl Iterator<Item = f64> + Clone) -> bool {
    // Under `patient` or `has_id`, 0 and 1 in many rows are no and yes.
    let is_indicator = || {
        let count = |wanted: f64| values.clone().filter(|&value| value == wanted).count();
        let is_binary = values
            .clone()
            .all(|value| value.is_nan() || value == 0.0 || value == 1.0);
        is_binary && count(0.0).min(count(1.0)) > 0 && count(0.0) + count(1.0) > 2
    };
    is_identifier_name(name) && are_words_or_whole(values.clone()) && !is_indicator()
}

/// A word is NaN.
pub(super) fn are_words_or_whole(mut values: impl Iterator<Item = f64>) -> bool {
    values.all(|value| value.is_nan() || value.fract() == 0.0)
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
