//! The program's messages name flags, and Python's callers have keywords.

use sindex::lab::KEYS;

/// The keywords that are no setting of a run.
const OTHER_KEYWORDS: &str = "all along columns complex counts data drop_missing encoding family full group groups \
    header intercept lowest masks matrix offset out predict quick real restarts robust shard skip solver threads \
    threshold tolerance weights x y";
/// The keywords whose value is a word. A word that follows any other belongs to the sentence.
const WORD_VALUED: &str = "columns design encoding engine family geometry groups init link loss matrix method \
    precision rule solver stop student";
/// How a summary says where the rows are that it leaves out, and the same for Python.
const FULL_LISTINGS: [(&str, &str); 4] = [
    (
        "--out writes the picture, and --json prints it",
        "`theta` is the picture, and `out` draws it",
    ),
    (
        "--json and --out give the predictions",
        "`predictions` has the predictions",
    ),
    ("more; --json lists all", "more; `trials` has all"),
    ("more; --json and --out give all", "more; `theta` has all"),
];
const PUNCTUATION: [char; 6] = [',', ';', ':', '.', ')', '\n'];

/// A message with `--init-radius` as `` `init_radius` ``, and `--skip 2` as `skip=2`.
pub(crate) fn reworded(message: &str) -> String {
    let mut words = message.split(' ').peekable();
    let mut reworded = Vec::new();
    while let Some(word) = words.next() {
        let (opening, flag, closing) = split_punctuation(word);
        let Some(keyword) = keyword_of(flag) else {
            reworded.push(word.to_owned());
            continue;
        };

        let is_last = words.clone().nth(1).is_none();
        let value = words.next_if(|next| closing.is_empty() && is_value(&keyword, next, is_last));
        reworded.push(match value.map(split_punctuation) {
            None => format!("{opening}`{keyword}`{closing}"),
            Some((_, number, closing)) if number.parse::<f64>().is_ok() => {
                format!("{opening}{keyword}={number}{closing}")
            }
            Some((_, text, closing)) => format!("{opening}{keyword}={text:?}{closing}"),
        });
    }
    reworded.join(" ")
}

/// A summary holds the user's own names, so only its fixed phrases change.
pub(crate) fn reworded_summary(summary: &str) -> String {
    let replace = |summary: String, (flags, attributes): (&str, &str)| summary.replace(flags, attributes);
    FULL_LISTINGS.into_iter().fold(summary.into(), replace)
}

fn split_punctuation(word: &str) -> (&str, &str, &str) {
    let (opening, rest) = word.split_at(usize::from(word.starts_with('(')));
    let (core, closing) = rest.split_at(rest.trim_end_matches(PUNCTUATION).len());
    (opening, core, closing)
}

fn is_listed(list: &str, keyword: &str) -> bool {
    list.split(' ').any(|listed| listed == keyword)
}

/// `None` for the flags of other programs, and for those that Python has no keyword for.
fn keyword_of(flag: &str) -> Option<String> {
    let keyword = flag.strip_prefix("--")?.replace('-', "_");
    (KEYS.iter().any(|key| key.name == keyword) || is_listed(OTHER_KEYWORDS, &keyword)).then_some(keyword)
}

/// Whether the word after a flag is its value: it has a digit, or it ends the clause of a flag that takes a word.
fn is_value(keyword: &str, word: &str, is_last: bool) -> bool {
    let (opening, core, closing) = split_punctuation(word);
    let ends_clause = is_last || !closing.is_empty();
    let has_digit = core.contains(|letter: char| letter.is_ascii_digit());
    opening.is_empty() && (has_digit || (ends_clause && is_listed(WORD_VALUED, keyword)))
}
