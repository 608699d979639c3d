//! Delimited text. The first lines settle the delimiter, the header and the notation; the rest must agree with them.

mod body;
mod cells;
mod header;
mod lines;
mod number;
mod totals;

use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Fault, Table};
use body::Body;
use cells::Delimiter;
use header::Heading;
use lines::{Line, Lines};
use number::Notation;

const SAMPLE_LINES: usize = 1000;
const SAMPLE_COMMENTS: usize = 8;
const SAMPLE_BYTES: usize = 1 << 20;
/// However long the lines are, there is room for a header and some rows.
const FEWEST_SAMPLE_LINES: usize = SAMPLE_COMMENTS + 4;

pub(crate) fn read(name: &str, stream: impl Read, memory: u64) -> Result<Table, Fault> {
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(stream);
    let mut lines = Lines::new(BufReader::with_capacity(1 << 16, decoded));
    let mut sample = sample(&mut lines)?;
    let delimiter = match sample.first().and_then(|line| Delimiter::declared(&line.text)) {
        Some(declared) => {
            sample.remove(0);
            declared
        }
        None => Delimiter::best_for(&sample),
    };
    let heading = Heading::find(&sample, delimiter)?;
    let rows = &sample[heading.first_row..];
    let mut body = Body::new(name, heading, delimiter, Notation::of(rows, delimiter), memory);
    rows.iter().try_for_each(|line| body.push(line))?;
    while let Some(line) = lines.next()? {
        body.push(&line)?;
    }
    let table = body.finish()?;
    let may_start_with_header =
        table.names.is_none() && table.width == 1 && rows.first().is_some_and(|row| row.text == "0");
    Ok(Table {
        may_start_with_header,
        ..table
    })
}

/// The first lines. Of a run of comments only the last few are kept, of which one may be a header.
fn sample(lines: &mut Lines<impl Read>) -> Result<Vec<Line>, Fault> {
    let (mut sample, mut bytes) = (Vec::<Line>::new(), 0);
    while sample.len() < SAMPLE_LINES && (bytes < SAMPLE_BYTES || sample.len() < FEWEST_SAMPLE_LINES) {
        let Some(line) = lines.next()? else { break };
        if line.comment().is_none() {
            bytes += line.text.len();
        } else if sample.iter().rev().take_while(|line| line.comment().is_some()).count() == SAMPLE_COMMENTS {
            sample.remove(sample.len() - SAMPLE_COMMENTS);
        }
        sample.push(line);
    }
    Ok(sample)
}
