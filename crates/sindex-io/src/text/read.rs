//! The steps from bytes to a table.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::body::Body;
use super::delimiter;
use super::heading::Heading;
use super::lines::{Line, Lines};
use super::notation::Notation;
use crate::error::Fault;
use crate::memory::table::Table;

/// The preview ends at this many lines or bytes. It is held in memory, and cut up once for each delimiter.
const PREVIEW_LINES: usize = 1000;
const PREVIEW_BYTES: usize = 1 << 20;
/// Of a run of comments the preview keeps the last few, of which one may be a header.
const PREVIEW_COMMENTS: usize = 8;
/// However long the lines are, there is room for the comments, a header and three rows.
const FEWEST_PREVIEW_LINES: usize = PREVIEW_COMMENTS + 4;

/// Reads a table into at most `memory` bytes. Faults call it `name`.
pub(crate) fn read(name: &str, stream: impl Read, memory: u64) -> Result<Table, Fault> {
    let mut lines = Lines::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(stream));
    let mut preview = read_preview(&mut lines)?;

    let delimiter = delimiter::take_declared(&mut preview).unwrap_or_else(|| delimiter::guess(&preview));
    let heading = Heading::find(&preview, delimiter)?;
    let first_rows = &preview[heading.first_row..];
    let notation = Notation::of(first_rows, delimiter);

    let mut body = Body::new(name, heading, delimiter, notation, memory);
    for line in first_rows {
        body.push(line)?;
    }
    while let Some(line) = lines.next()? {
        body.push(&line)?;
    }
    let mut table = body.finish()?;

    let starts_with_zero = first_rows.first().is_some_and(|row| row.text == "0");
    table.may_start_with_header = starts_with_zero && table.width == 1 && table.names.is_none();
    Ok(table)
}

/// The first lines, from which the file's conventions are learnt.
fn read_preview(lines: &mut Lines<impl Read>) -> Result<Vec<Line>, Fault> {
    let mut preview = Vec::new();
    let mut bytes = 0;

    while preview.len() < PREVIEW_LINES && (bytes < PREVIEW_BYTES || preview.len() < FEWEST_PREVIEW_LINES) {
        let Some(line) = lines.next()? else { break };
        if line.is_comment() {
            make_room_for_comment(&mut preview);
        } else {
            bytes += line.text.len();
        }
        preview.push(line);
    }
    Ok(preview)
}

fn make_room_for_comment(preview: &mut Vec<Line>) {
    let run = preview.iter().rev().take_while(|line| line.is_comment()).count();
    if run == PREVIEW_COMMENTS {
        preview.remove(preview.len() - run);
    }
}
