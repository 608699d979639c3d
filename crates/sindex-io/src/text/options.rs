//! What the user has said about a text file, and the remedies that would say more.

use std::fmt;
use std::str::FromStr;

use crate::error::{Fault, excerpt};

/// A character encoding, parsed from a name such as `windows-1252`, `latin1`, `shift_jis` or `utf-16le`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Fault;

    fn from_str(name: &str) -> Result<Self, Fault> {
        let find = |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());

        // Python's `latin-1` and `utf_8` are known here as `latin1` and `utf8`.
        let found = find(name).or_else(|| find(&name.replace(['-', '_'], "")));
        found.map(Self).ok_or_else(|| Fault::Encoding { name: excerpt(name) })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.name().to_lowercase())
    }
}

/// At their defaults, the file speaks for itself.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct TextOptions {
    pub(crate) encoding: Option<Encoding>,
    /// The lines at the top that are not read.
    pub(crate) skip: usize,
    /// Whether the table has a header.
    pub(crate) header: Option<bool>,
    /// Whether an empty row above the last is a row of missing values, and not a spacer.
    pub(crate) keeps_empty_rows: bool,
    /// Whether a word such as `Total` is left for the caller to judge, since it may be a level.
    pub(crate) keeps_captions: bool,
    /// That of text which was made from a spreadsheet.
    pub(crate) delimiter: Option<u8>,
    /// What an option's value starts with to concern this file alone, such as `labels:`.
    pub(crate) scope: &'static str,
}

impl TextOptions {
    /// The first option that is given and needs text.
    pub(crate) fn first_given(self) -> Option<&'static str> {
        let encoding = self.encoding.map(|_| "encoding");
        let skip = (self.skip > 0).then_some("skip");
        encoding.or(skip).or(self.header.map(|_| "header"))
    }

    /// The remedy that makes `line` the first to be read.
    pub(super) fn skip_to(self, line: usize) -> String {
        format!("⟦skip={}{}⟧", self.scope, line - 1)
    }

    pub(super) fn with_header(self, has_header: bool) -> String {
        format!("⟦header={}{has_header}⟧", self.scope)
    }

    /// The remedies that make `line` the header.
    pub(super) fn header_on(self, line: usize) -> String {
        let skip = (line != self.skip + 1).then(|| self.skip_to(line) + " ");
        skip.unwrap_or_default() + &self.with_header(true)
    }

    /// Completes “… holds …”.
    pub(super) fn undecoded_bytes(self) -> String {
        if let Some(named) = self.encoding.filter(|named| named.0 != encoding_rs::UTF_8) {
            return format!("bytes that are not {named}; name the encoding that the file was saved in");
        }
        let scope = self.scope;
        format!("bytes that are not UTF-8; name the file's encoding, as in ⟦encoding={scope}windows-1252⟧")
    }
}
