//! The steps from bytes to a table.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::body::Body;
use super::cells::Delimiter;
use super::delimiter;
use super::heading::Heading;
use super::lines::{Line, Lines};
use super::notation::Notation;
use super::options::{Encoding, TextOptions};
use super::preamble::Preamble;
use crate::error::Fault;
use crate::memory::table::{Table, TextColumn};

/// The preview ends at this many lines or bytes. It is held in memory, and cut up once for each delimiter.
const PREVIEW_LINES: usize = 1000;
const PREVIEW_BYTES: usize = 1 << 20;
/// Of a run of comments the preview keeps the last few, of which one may be a header.
const PREVIEW_COMMENTS: usize = 8;
/// However long the lines are, there is room for the comments, a header and three rows.
const FEWEST_PREVIEW_LINES: usize = PREVIEW_COMMENTS + 4;

/// Reads a table into at most `memory` bytes. Faults call it `name`. `head` repeats the start of `stream`.
pub(crate) fn read(
    name: &str,
    head: &[u8],
    stream: impl Read,
    memory: u64,
    options: TextOptions,
) -> Result<Table, Fault> {
    let mut lines = decode(head, stream, options)?;
    let last_skipped = lines.skip(options.skip)?;
    let mut preview = read_preview(&mut lines)?;
    if preview.is_empty() && options.skip > 0 {
        let problem = format!(
            "is the last, so --skip {} leaves no rows; skip fewer lines",
            options.skip
        );
        return Err(Fault::on_line(lines.lines_read(), problem));
    }

    let delimiter = delimiter::take_declared(&mut preview).unwrap_or_else(|| delimiter::guess(&preview));
    let advise = |fault| with_advice(fault, &preview, delimiter, options);
    let heading = Heading::find(&preview, delimiter, options).map_err(advise)?;
    let first_rows = &preview[heading.first_row..];
    let notation = Notation::of(first_rows, delimiter);

    let mut body = Body::new(name, heading, delimiter, notation, memory, options);
    for line in first_rows {
        body.push(line).map_err(advise)?;
    }
    while let Some(line) = lines.next()? {
        body.push(&line)?;
    }
    let mut table = body.finish(last_skipped.as_ref())?;
    advise_on_cells(&mut table, &preview, delimiter, options);

    let starts_with_zero = first_rows
        .iter()
        .find(|line| !line.is_comment())
        .is_some_and(|row| row.text == "0");
    let is_bare_column = table.width == 1 && table.names.is_none() && options.header.is_none();
    table.may_start_with_header = starts_with_zero && is_bare_column;
    Ok(table)
}

/// The lines, in the encoding that the user or a byte-order mark names, or else in UTF-8.
fn decode(head: &[u8], stream: impl Read, options: TextOptions) -> Result<Lines<impl Read>, Fault> {
    let marked = Encoding::marked_in(head);
    if let (Some(named), Some(marked)) = (options.encoding, marked)
        && named != marked
        && !(named.is_utf_16() && marked.is_utf_16())
    {
        let flag = options.encoding_flag(marked);
        let problem = format!("starts with the byte-order mark of {marked}, so it is not {named}; give {flag}");
        return Err(Fault::on_line(1, problem));
    }

    // UTF-8 passes through, and is checked line by line.
    let foreign = marked
        .or(options.encoding)
        .filter(|&encoding| encoding != Encoding::DEFAULT);
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(foreign.map(|encoding| encoding.0))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream);
    Ok(Lines::new(decoded, foreign.is_some()))
}

/// Adds the flags that skip a preamble to a fault that may lie in one.
fn with_advice(mut fault: Fault, preview: &[Line], delimiter: Delimiter, options: TextOptions) -> Fault {
    if let Fault::Line { line, problem } = &mut fault
        && let Some(preamble) = Preamble::find(preview, delimiter, options)
    {
        preamble.advise(*line, problem);
    }
    fault
}

/// The same for bad cells, which are faults only later.
fn advise_on_cells(table: &mut Table, preview: &[Line], delimiter: Delimiter, options: TextOptions) {
    let mut cells = table
        .text_columns
        .iter_mut()
        .flat_map(TextColumn::bad_cells_mut)
        .peekable();
    if cells.peek().is_some()
        && let Some(preamble) = Preamble::find(preview, delimiter, options)
    {
        cells.for_each(|cell| preamble.advise(cell.line, &mut cell.problem));
    }
}

/// The first lines, from which the file's conventions are learnt.
fn read_preview(lines: &mut Lines<impl Read>) -> Result<Vec<Line>, Fault> {
    let mut preview = Vec::new();
    let mut bytes = 0;

    while preview.len() < PREVIEW_LINES && (bytes < PREVIEW_BYTES || preview.len() < FEWEST_PREVIEW_LINES) {
        let Some(line) = lines.next()? else { break };
        if line.is_remark() {
            make_room_for_comment(&mut preview);
        } else {
            bytes += line.text.len();
        }
        preview.push(line);
    }
    Ok(preview)
}

fn make_room_for_comment(preview: &mut Vec<Line>) {
    let run = preview.iter().rev().take_while(|line| line.is_remark()).count();
    if run == PREVIEW_COMMENTS {
        preview.remove(preview.len() - run);
    }
}
