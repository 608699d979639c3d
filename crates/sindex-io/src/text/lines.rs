//! Decoding a stream and cutting it into numbered lines, which `csv` would neither count nor keep if they are blank.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::content::is_error;
use super::options::Encoding;
use crate::error::Fault;
use crate::refusal::Refusal;

/// In bytes: 64 for each of the most cells that a line may have.
pub(super) const LONGEST_LINE: usize = 64_000_000;

const BINARY: Refusal = Refusal::new(
    "a binary file of an unknown kind, or UTF-16 text with no byte-order mark",
    "save the numbers as CSV, .npy, .npz or MAT 7, or name the encoding, as in ⟦encoding=utf-16le⟧",
);

/// A line without its ending. What could not be decoded has become U+FFFD.
#[derive(Default)]
pub(super) struct Line {
    /// Counting from 1, as an editor does.
    pub(super) number: usize,
    pub(super) text: String,
}

impl Line {
    /// The text after a leading `#` or `% `. A spreadsheet's `#N/A` or `####,` opens no comment, nor does `%RH`.
    pub(super) fn comment(&self) -> Option<&str> {
        let text = self.text.trim_start_matches(' ');
        let after = text.strip_prefix(['#', '%'])?.trim_start_matches(['#', '%']);

        let is_too_narrow = text.starts_with("##") && after.starts_with([',', ';', '\t']);
        let has_hash = text.starts_with('#') && !is_too_narrow && !is_error(self.first_word());
        let has_percent = text.starts_with('%') && (after.is_empty() || after.starts_with(' '));
        (has_hash || has_percent).then(|| after.trim_start_matches(' '))
    }

    pub(super) fn has_content(&self) -> bool {
        !self.text.trim().is_empty() && self.comment().is_none()
    }

    pub(super) fn first_word(&self) -> &str {
        let mut words = self.text.trim_start().split([',', ';', '\t', '|', ' ']);
        words.next().unwrap_or_default()
    }
}

/// A source of lines, any of which may fail to be read.
pub(super) trait Lines: Iterator<Item = Result<Line, Fault>> {}
impl<I: Iterator<Item = Result<Line, Fault>>> Lines for I {}

/// The lines of a stream. A byte-order mark wins over `encoding`, and the default is UTF-8.
pub(super) fn lines_of(stream: impl Read, encoding: Option<Encoding>) -> impl Lines {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding.map(|named| named.0)).bom_override(true);
    let mut stream = BufReader::new(decoder.build(stream));
    (1..).map_while(move |number| read_line(&mut stream, number).transpose())
}

/// Reads up to LF, CRLF, CR or the end of the stream.
fn read_line(stream: &mut impl BufRead, number: usize) -> Result<Option<Line>, Fault> {
    let (mut bytes, mut ending) = (Vec::new(), None);
    while ending.is_none() && !stream.fill_buf()?.is_empty() {
        let buffer = stream.fill_buf()?;
        let length = memchr::memchr3(b'\n', b'\r', b'\0', buffer).unwrap_or(buffer.len());
        ending = buffer.get(length).copied();
        bytes.extend_from_slice(&buffer[..length]);
        stream.consume(length + usize::from(ending.is_some()));
        if bytes.len() > LONGEST_LINE {
            let problem = "is longer than 64 MB; put each sample on a line of its own, or use .npy";
            return Err(Fault::on_line(number, problem));
        }
    }
    // DOS programs end a file with Ctrl-Z.
    bytes.pop_if(|last| *last == b'\x1a');

    match ending {
        None if bytes.is_empty() => return Ok(None),
        Some(b'\0') => return Err(BINARY.of_file()),
        Some(b'\r') if stream.fill_buf()?.starts_with(b"\n") => stream.consume(1),
        _ => {}
    }
    let text = String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
    Ok(Some(Line { number, text }))
}
