//! Cutting text into numbered lines.

use std::io::{BufRead, BufReader, Read};

use crate::Fault;
use crate::kind::EXPORT;

const LONGEST_LINE: usize = 64_000_000;
/// A quoted cell may hold line breaks, but a quote left open this long is a mistake.
const MOST_JOINED_LINES: usize = 100;

pub(super) struct Line {
    /// Counting from 1, as an editor does.
    pub(super) number: usize,
    pub(super) text: String,
}

impl Line {
    /// The text after a leading `#`, unless that opens a spreadsheet's mark for a failed or too narrow cell.
    pub(super) fn comment(&self) -> Option<&str> {
        let rest = self.text.trim_start_matches(' ').strip_prefix('#')?;
        let cell = rest.split([',', ';', '\t', '|', ' ']).next().unwrap_or_default();
        let is_shouted = cell.starts_with(char::is_uppercase) && !cell.contains(char::is_lowercase);
        let is_error = matches!(cell, "N/A" | "NV") || (is_shouted && cell.ends_with(['!', '?']));
        let after_marks = rest.trim_start_matches('#');
        let is_narrow = rest.starts_with('#') && after_marks.starts_with([',', ';', '\t']);
        (!is_error && !is_narrow).then(|| after_marks.trim_start_matches(' '))
    }

    pub(super) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::Line {
            line: self.number,
            problem: problem.to_string(),
        }
    }
}

pub(super) struct Lines<R> {
    stream: BufReader<R>,
    finished: usize,
    after_return: bool,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(stream: BufReader<R>) -> Self {
        Self {
            stream,
            finished: 0,
            after_return: false,
        }
    }

    /// The next line that is not blank, joined with those that a quoted cell runs into.
    pub(super) fn next(&mut self) -> Result<Option<Line>, Fault> {
        while let Some(text) = self.physical(LONGEST_LINE)? {
            let mut line = Line {
                number: self.finished,
                text,
            };
            let mut in_quotes = line.comment().is_none() && ends_in_quotes(&line.text, false);
            while in_quotes {
                let more = self.physical(LONGEST_LINE.saturating_sub(line.text.len()))?;
                let Some(more) = more.filter(|_| self.finished - line.number <= MOST_JOINED_LINES) else {
                    return Err(line.fault("opens a quote that is not closed; close or remove it"));
                };
                in_quotes = ends_in_quotes(&more, true);
                line.text.extend([" ", &more]);
            }
            // DOS programs end a file with Ctrl-Z.
            if !line
                .text
                .chars()
                .all(|letter| letter.is_whitespace() || letter == '\x1a')
            {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// The text up to LF, CRLF or CR.
    fn physical(&mut self, longest: usize) -> Result<Option<String>, Fault> {
        let mut bytes = Vec::new();
        loop {
            let buffer = self.stream.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.stream.consume(1);
                continue;
            }
            let length = buffer
                .iter()
                .position(|byte| matches!(byte, b'\n' | b'\r' | 0))
                .unwrap_or(buffer.len());
            let ending = buffer.get(length).copied();
            bytes.extend_from_slice(&buffer[..length]);
            self.stream.consume(length + usize::from(ending.is_some()));
            if ending == Some(0) {
                let kind = "a binary file of an unknown kind, or UTF-16 text with no byte-order mark";
                return Err(Fault::Format { kind, remedy: EXPORT });
            } else if bytes.len() > longest {
                let problem = "is longer than 64 MB; put each sample on a line of its own, or use .npy".into();
                return Err(Fault::Line {
                    line: self.finished + 1,
                    problem,
                });
            } else if ending.is_none() && bytes.is_empty() {
                return Ok(None);
            } else if ending.is_some() || length == 0 {
                (self.finished, self.after_return) = (self.finished + 1, ending == Some(b'\r'));
                let text = String::from_utf8(bytes);
                return Ok(Some(
                    text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
                ));
            }
        }
    }
}

/// A quote opens only at the start of a cell, so that `5" disk` is plain text.
fn ends_in_quotes(text: &str, mut inside: bool) -> bool {
    let mut closed_at = None;
    for (at, _) in text.match_indices('"') {
        if inside {
            (inside, closed_at) = (false, Some(at));
        } else {
            let is_doubled = closed_at.is_some_and(|closed| closed + 1 == at);
            inside = at == 0 || is_doubled || text[..at].ends_with([',', ';', '\t', '|', ' ']);
        }
    }
    inside
}
