//! Options that a message recommends, which each shell spells in its own way.
//!
//! No library knows whether its user types flags or keywords. So a message holds an option as `⟦key⟧` or `⟦key=value⟧`.

const OPENING: char = '⟦';
const CLOSING: char = '⟧';

/// An option that would mend a fault. The program spells it `--encoding latin1`, and Python `encoding="latin1"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Remedy<'a> {
    /// Its name, with underscores. The key [`Remedy::SHOW`] is none.
    pub key: &'a str,
    /// `None` for a switch, or where the value is the user's to choose.
    pub value: Option<&'a str>,
}

/// How a shell writes a remedy.
pub type Spelling = fn(Remedy) -> String;

impl<'a> Remedy<'a> {
    /// Stands for a clause on where to find what a summary leaves out: `trials`, `theta`, `picture` or `predictions`.
    pub const SHOW: &'static str = "show";

    /// The remedy that `text` opens with, and the rest of it.
    fn take(text: &'a str) -> Option<(Self, &'a str)> {
        let (inside, rest) = text.split_once(CLOSING)?;
        let (key, value) = inside
            .split_once('=')
            .map_or((inside, None), |(key, value)| (key, Some(value)));
        let is_key = !key.is_empty() && key.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_');
        is_key.then_some((Self { key, value }, rest))
    }

    /// The spelling for a caller in Rust, whose requests have a field or a keyword of each name.
    pub fn as_field(remedy: Remedy) -> String {
        match (remedy.key, remedy.value) {
            (Self::SHOW, Some(part)) => format!("the outcome has the {part}"),
            (key, Some(value)) => format!("`{key}` = {value}"),
            (key, None) => format!("`{key}`"),
        }
    }
}

/// `message` with each of its remedies as `spelling` writes it.
pub fn spelled(message: &str, spelling: Spelling) -> String {
    let mut pieces = message.split(OPENING);
    let mut text = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        match Remedy::take(piece) {
            Some((remedy, rest)) => text.extend([&spelling(remedy), rest]),
            None => text += &format!("{OPENING}{piece}"),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_remedies_are_spelled() {
        let message = "--skip ⟦a b⟧ ⟦ lacks it; give ⟦skip=labels:2⟧, or ⟦drop_missing⟧⟦";
        assert_eq!(
            spelled(message, Remedy::as_field),
            "--skip ⟦a b⟧ ⟦ lacks it; give `skip` = labels:2, or `drop_missing`⟦"
        );
    }
}
