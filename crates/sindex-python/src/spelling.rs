//! Remedies as Python's callers write them.

use sindex::commands::{Remedy, spelled};

/// `message` with `` `init_radius` `` and `skip=2` where the program says `--init-radius` and `--skip 2`.
pub(crate) fn with_keywords(message: &str) -> String {
    spelled(message, as_keyword)
}

pub(crate) fn as_keyword(Remedy { key, value }: Remedy) -> String {
    match (key, value) {
        (Remedy::SHOW, Some("picture")) => "`theta` is the picture, and `out` draws it".into(),
        (Remedy::SHOW, Some("predictions")) => "`predictions` has the predictions".into(),
        (Remedy::SHOW, Some(attribute)) => format!("`{attribute}` has all"),
        (_, None) => format!("`{key}`"),
        (_, Some("true")) => format!("{key}=True"),
        (_, Some("false")) => format!("{key}=False"),
        (_, Some(number)) if number.parse::<u64>().is_ok() => format!("{key}={number}"),
        (_, Some(text)) => format!("{key}={text:?}"),
    }
}
