//! Cutting text into numbered lines.

use std::io::{BufRead, BufReader, Read};

use super::failed::{is_error, is_too_narrow, may_be_error};
use crate::error::Fault;
use crate::refusal::Refusal;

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
    "save the numbers as CSV, .npy, .npz or MAT 7, or name the encoding, as in --encoding utf-16le",
);

/// A line without its ending. Line breaks in a quoted cell have become spaces.
pub(super) struct Line {
    /// Counting from 1, as an editor does.
    pub(super) number: usize,
    pub(super) text: String,
    /// Whether some of its bytes could not be decoded.
    pub(super) is_garbled: bool,
    pub(super) blanks_above: Blanks,
}

/// The blank lines right above a line. In a single column, or between tabs, they may be rows of missing values.
#[derive(Clone, Copy, Default)]
pub(super) struct Blanks {
    pub(super) all: usize,
    pub(super) with_tabs: usize,
}

impl Line {
    /// The text after a leading `#` or `% `, unless that opens a spreadsheet's mark for a failed cell.
    pub(super) fn comment(&self) -> Option<&str> {
        let text = self.text.trim_start_matches(' ');
        if text.starts_with('%') {
            // With no space, it is a unit or starts a name such as `%RH`.
            let after = text.trim_start_matches('%');
            return (after.is_empty() || after.starts_with(' ')).then(|| after.trim_start_matches(' '));
        }

        let after = text.strip_prefix('#')?.trim_start_matches('#');
        let first = self.first_word();
        let is_failed = is_error(first) || (is_too_narrow(first) && after.starts_with([',', ';', '\t']));
        (!is_failed).then(|| after.trim_start_matches(' '))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.comment().is_some()
    }

    /// Whether a comment starts as a failed cell might. It is a row after all if it has the shape of one.
    pub(super) fn may_be_failed_row(&self) -> bool {
        may_be_error(self.first_word()) || is_too_narrow(self.first_word())
    }

    /// Whether it is a comment in any table.
    pub(super) fn is_remark(&self) -> bool {
        self.is_comment() && !self.may_be_failed_row()
    }

    fn first_word(&self) -> &str {
        let mut words = self.text.trim_start_matches(' ').split(POSSIBLE_DELIMITERS);
        words.next().unwrap_or_default()
    }

    fn is_blank(&self) -> bool {
        let mut letters = self.text.chars();
        letters.all(|letter| letter.is_whitespace() || letter == END_OF_FILE_MARK)
    }

    pub(super) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::on_line(self.number, problem)
    }
}

/// The lines of a stream of UTF-8. Bytes that are not UTF-8 become U+FFFD, and mark their line as garbled.
pub(super) struct Lines<R> {
    stream: BufReader<R>,
    /// Whether a decoder made the stream, and so has already put U+FFFD for what it could not read.
    is_transcoded: bool,
    lines_read: usize,
    /// The number of the last line that was garbled.
    last_garbled: usize,
    /// Whether the last line ended in CR, to which an LF may still belong.
    is_after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(stream: R, is_transcoded: bool) -> Self {
        Self {
            stream: BufReader::with_capacity(BUFFER_BYTES, stream),
            is_transcoded,
            lines_read: 0,
            last_garbled: 0,
            is_after_return: false,
        }
    }

    pub(super) fn lines_read(&self) -> usize {
        self.lines_read
    }

    /// Passes over `count` lines, whatever they hold. Returns the last that is neither blank nor a comment.
    pub(super) fn skip(&mut self, count: usize) -> Result<Option<Line>, Fault> {
        let mut last = None;
        while self.lines_read < count {
            let Some(line) = self.read_line()? else { break };
            if !line.is_blank() && !line.is_comment() {
                last = Some(line);
            }
        }
        Ok(last)
    }

    /// The next line that is not blank, joined with those that a quoted cell runs into.
    pub(super) fn next(&mut self) -> Result<Option<Line>, Fault> {
        let mut blanks = Blanks::default();

        while let Some(mut line) = self.read_line()? {
            if line.is_blank() {
                blanks.all += 1;
                blanks.with_tabs += usize::from(line.text.contains('\t'));
                continue;
            }

            if !line.is_comment() {
                self.join_while_quoted(&mut line)?;
            }
            line.is_garbled = self.last_garbled >= line.number;
            line.blanks_above = blanks;
            return Ok(Some(line));
        }
        Ok(None)
    }

    fn read_line(&mut self) -> Result<Option<Line>, Fault> {
        let text = self.read_to_line_break(LONGEST_LINE)?;
        Ok(text.map(|text| Line {
            number: self.lines_read,
            text,
            is_garbled: false,
            blanks_above: Blanks::default(),
        }))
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

        let (text, is_garbled) = match String::from_utf8(bytes) {
            Ok(text) if self.is_transcoded && text.contains(char::REPLACEMENT_CHARACTER) => (text, true),
            Ok(text) => (text, false),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into(), true),
        };
        if is_garbled {
            self.last_garbled = self.lines_read;
        }
        text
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
