//! The steps from bytes to a table.

use std::io::Read;
use std::mem::take;

use super::columns::Columns;
use super::layout::Layout;
use super::lines::{Line, Lines, lines_of};
use super::notation::Notation;
use super::options::TextOptions;
use super::row::{Row, Splitter};
use super::{body, delimiter};
use crate::error::Fault;
use crate::memory::table::Table;

/// The preview ends at this many rows or bytes. It is held in memory, and cut up once for each delimiter.
const PREVIEW_ROWS: usize = 1000;
const PREVIEW_BYTES: usize = 1 << 20;
/// However long the lines are, there is room for a few comments, a header and three rows.
const FEWEST_PREVIEW_LINES: usize = 8;

/// Reads a table into at most `memory` bytes. Faults call it `name`.
pub(crate) fn read(name: &str, stream: impl Read, memory: u64, options: TextOptions) -> Result<Table, Fault> {
    let mut lines = lines_of(stream, options.encoding);
    let mut last_skipped = None;
    for line in lines.by_ref().take(options.skip) {
        last_skipped = Some(line?).filter(Line::has_content).or(last_skipped);
    }

    let mut preview = read_preview(&mut lines)?;
    let declared = options.delimiter.or_else(|| delimiter::take_declared(&mut preview));
    let delimiter = declared.unwrap_or_else(|| delimiter::guess(&preview));
    let mut splitter = Splitter::new(delimiter);
    let top_length = preview.len();
    let mut lines = preview.into_iter().map(Ok).chain(lines);
    let rows = (0..top_length).map_while(|_| splitter.next_row(&mut lines).map(|row| row.map(take)).transpose());
    let mut top: Vec<Row> = rows.collect::<Result<_, _>>()?;

    let mut layout = Layout::of(&top, delimiter, options)?;
    let last_skipped = last_skipped.and_then(|line| splitter.split(line.number, line.text).ok());
    layout.facts.skipped_sample = last_skipped.and_then(|row| layout.is_like_sample(row).then_some(row.line.number));
    if let Some(line) = layout.facts.skipped_sample {
        layout.note(format!("skipped line {line} as asked, though it looks like a sample"));
    }
    top.retain(|row| row.line.number > layout.last_heading_line);

    let first_cells = top.iter().filter(|row| row.is_filled()).flat_map(Row::cells);
    let columns = Columns::new(name, &layout, Notation::of(first_cells, delimiter), memory);
    body::read(top.into_iter().map(|row| Ok(row.line)).chain(lines), layout, columns)
}

/// The first lines, from which the file's conventions are learnt.
fn read_preview(lines: &mut impl Lines) -> Result<Vec<Line>, Fault> {
    let mut preview = Vec::new();
    let (mut rows, mut bytes) = (0, 0);

    while rows < PREVIEW_ROWS && (bytes < PREVIEW_BYTES || preview.len() < FEWEST_PREVIEW_LINES) {
        let Some(line) = lines.next().transpose()? else { break };
        rows += usize::from(line.has_content());
        bytes += line.text.len() + 1;
        preview.push(line);
    }
    Ok(preview)
}
