//! Cutting text into numbered lines.

use std::io::{BufRead, BufReader, Read};

use crate::error::Fault;
use crate::refusal::{EXPORT, Refusal};

/// Bytes read at a time, so that system calls are few.
const BUFFER_BYTES: usize = 1 << 16;
/// In bytes: 64 for each of the most cells that a line may have.
const LONGEST_LINE: usize = 64_000_000;
/// A quoted cell may hold line breaks, but a quote left open this long is a mistake.
const MOST_JOINED_LINES: usize = 100;
/// Lines are cut before the delimiter is known, so any of these may end a cell.
const POSSIBLE_DELIMITERS: [char; 5] = [',', ';', '\t', '|', ' '];
/// DOS programs end a file with Ctrl-Z.
const END_OF_FILE_MARK: char = '\x1a';

const BINARY: Refusal = Refusal::new(
    "a binary file of an unknown kind, or UTF-16 text with no byte-order mark",
    EXPORT,
);

/// A line without its ending. Line breaks in a quoted cell have become spaces.
pub(super) struct Line {
    /// Counting from 1, as an editor does.
    pub(super) number: usize,
    pub(super) text: String,
}

impl Line {
    /// The text after a leading `#`, unless that opens a spreadsheet's mark for a failed or too narrow cell.
    pub(super) fn comment(&self) -> Option<&str> {
        let after_hash = self.text.trim_start_matches(' ').strip_prefix('#')?;
        if is_spreadsheet_error(after_hash) || is_too_narrow_mark(after_hash) {
            return None;
        }
        Some(after_hash.trim_start_matches('#').trim_start_matches(' '))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.comment().is_some()
    }

    fn is_blank(&self) -> bool {
        let mut letters = self.text.chars();
        letters.all(|letter| letter.is_whitespace() || letter == END_OF_FILE_MARK)
    }

    pub(super) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::on_line(self.number, problem)
    }
}

/// Such as `#N/A`, its German `#NV`, `#DIV/0!` or `#NAME?`.
fn is_spreadsheet_error(after_hash: &str) -> bool {
    let word = after_hash.split(POSSIBLE_DELIMITERS).next().unwrap_or_default();
    let is_in_capitals = word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);

    matches!(word, "N/A" | "NV") || (is_in_capitals && word.ends_with(['!', '?']))
}

/// A spreadsheet shows `####` for a number that does not fit its cell, and may save that.
fn is_too_narrow_mark(after_hash: &str) -> bool {
    after_hash.starts_with('#') && after_hash.trim_start_matches('#').starts_with([',', ';', '\t'])
}

/// The lines of a stream of UTF-8. Bytes that are not UTF-8 become U+FFFD.
pub(super) struct Lines<R> {
    stream: BufReader<R>,
    lines_read: usize,
    /// Whether the last line ended in CR, to which an LF may still belong.
    is_after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(stream: R) -> Self {
        Self {
            stream: BufReader::with_capacity(BUFFER_BYTES, stream),
            lines_read: 0,
            is_after_return: false,
        }
    }

    /// The next line that is not blank, joined with those that a quoted cell runs into.
    pub(super) fn next(&mut self) -> Result<Option<Line>, Fault> {
        while let Some(text) = self.read_to_line_break(LONGEST_LINE)? {
            let number = self.lines_read;
            let mut line = Line { number, text };

            if !line.is_comment() {
                self.join_while_quoted(&mut line)?;
            }
            if !line.is_blank() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn join_while_quoted(&mut self, line: &mut Line) -> Result<(), Fault> {
        let mut quotes = Quotes::Closed.after(&line.text);

        while quotes == Quotes::Open {
            let more = self.read_to_line_break(LONGEST_LINE.saturating_sub(line.text.len()))?;
            let lines_joined = self.lines_read - line.number;
            let Some(more) = more.filter(|_| lines_joined <= MOST_JOINED_LINES) else {
                return Err(line.fault("opens a quote that is not closed; close or remove it"));
            };

            quotes = quotes.after(&more);
            line.text.push(' ');
            line.text.push_str(&more);
        }
        Ok(())
    }

    /// The text up to LF, CRLF, CR or the end of the stream, if there is any left.
    fn read_to_line_break(&mut self, most_bytes: usize) -> Result<Option<String>, Fault> {
        if std::mem::take(&mut self.is_after_return) && self.stream.fill_buf()?.starts_with(b"\n") {
            self.stream.consume(1);
        }

        let mut bytes = Vec::new();
        while !self.stream.fill_buf()?.is_empty() {
            let ending = self.move_buffered_text(&mut bytes);
            if ending == Some(b'\0') {
                return Err(BINARY.of_file());
            }
            if bytes.len() > most_bytes {
                let problem = "is longer than 64 MB; put each sample on a line of its own, or use .npy";
                return Err(Fault::on_line(self.lines_read + 1, problem));
            }
            if let Some(ending) = ending {
                self.is_after_return = ending == b'\r';
                return Ok(Some(self.finish_line(bytes)));
            }
        }

        Ok((!bytes.is_empty()).then(|| self.finish_line(bytes)))
    }

    /// Empties the buffer into `bytes` as far as a line break or a zero, and returns that if it met one.
    fn move_buffered_text(&mut self, bytes: &mut Vec<u8>) -> Option<u8> {
        let buffer = self.stream.buffer();
        let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'\0'));
        let length = end.unwrap_or(buffer.len());
        let ending = buffer.get(length).copied();

        bytes.extend_from_slice(&buffer[..length]);
        self.stream.consume(length + usize::from(ending.is_some()));
        ending
    }

    fn finish_line(&mut self, bytes: Vec<u8>) -> String {
        self.lines_read += 1;
        String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
    }
}

/// Whether a place in the text is inside a quoted cell.
#[derive(Clone, Copy, PartialEq)]
enum Quotes {
    Open,
    Closed,
}

impl Quotes {
    /// The state at the end of `text`. A quote opens only at the start of a cell, so that `5" disk` is plain text.
    fn after(mut self, text: &str) -> Self {
        let mut just_after_closing = None;

        for (at, _) in text.match_indices('"') {
            if self == Self::Open {
                self = Self::Closed;
                just_after_closing = Some(at + 1);
                continue;
            }

            let starts_cell = at == 0 || text[..at].ends_with(POSSIBLE_DELIMITERS);
            let is_doubled = just_after_closing == Some(at);
            if starts_cell || is_doubled {
                self = Self::Open;
            }
        }
        self
    }
}
