//! Finding the titles, the header and the first row.

use super::cells::{Cell, Delimiter, MOST_COLUMNS};
use super::lines::Line;
use super::number::{Content, content};
use crate::Fault;

/// Empty cells at the end of the first row that later rows may fill. Each takes memory in every row.
const WIDEST_MARGIN: usize = 16;

/// What stands above the rows.
pub(super) struct Heading {
    /// An index into the sample.
    pub(super) first_row: usize,
    pub(super) names: Option<Vec<String>>,
    /// The cells of a row, with and without the empty ones at its end, and the line that shows this.
    pub(super) width: usize,
    pub(super) extent: usize,
    pub(super) model_line: usize,
    pub(super) notes: Vec<String>,
}

/// A line of the sample, cut into cells.
struct Row<'a> {
    index: usize,
    line: &'a Line,
    cells: Vec<Cell<'a>>,
    numbers: usize,
    texts: usize,
    /// The cells up to the last that is not empty.
    extent: usize,
}

impl<'a> Row<'a> {
    fn new(index: usize, line: &'a Line, delimiter: Delimiter) -> Self {
        let cells: Vec<Cell> = delimiter.split(line.comment().unwrap_or(&line.text)).collect();
        let count = |kind| cells.iter().filter(|cell| content(cell.text) == kind).count();
        let extent = cells
            .iter()
            .rposition(|cell| !cell.text.is_empty())
            .map_or(0, |last| last + 1);
        Self {
            index,
            line,
            numbers: count(Content::Number),
            texts: count(Content::Text),
            extent,
            cells,
        }
    }

    fn numerals(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(|cell| cell.text)
            .filter(|text| content(text) == Content::Number)
    }

    /// The number from which its numbers count up, as in pandas' default names. Joined frames start again at 0.
    fn counts_from(&self) -> Option<usize> {
        let numbers: Vec<usize> = self.numerals().map(|text| text.parse().ok()).collect::<Option<_>>()?;
        let counts = |numbers: &[usize], first: usize| numbers.iter().copied().eq(first..first + numbers.len());
        match numbers[..] {
            [0, 1, 2, .., 0] => counts(&numbers[..numbers.len() - 1], 0).then_some(0),
            [0, 0, 1, 2, ..] => counts(&numbers[1..], 0).then_some(0),
            [first @ (0 | 1), ..] => counts(&numbers, first).then_some(first),
            _ => None,
        }
    }

    /// Whether it names the columns of the rows `below`, although it has numbers in it.
    fn is_numbered_header(&self, below: &[Row]) -> bool {
        let Some(next) = below.first() else { return false };
        let mut pairs = self
            .cells
            .iter()
            .zip(&next.cells)
            .map(|(above, under)| (above.text, under.text));
        let has_corner = pairs
            .clone()
            .next()
            .is_some_and(|(above, under)| above.is_empty() && !under.is_empty());
        let has_name = pairs.any(|(above, under)| content(above) == Content::Text && content(under) == Content::Number);
        let has_fractions = below
            .iter()
            .flat_map(Row::numerals)
            .any(|text| text.parse::<i64>().is_err());
        // The longer the count, the less likely that it is a sample.
        let shortest = match (self.counts_from(), has_corner || has_name, has_fractions) {
            (Some(0), true, _) => 1,
            (Some(0), false, true) | (Some(_), true, _) => 2,
            (Some(0), false, false) => 4,
            (Some(_), false, _) => 5,
            // Such as wavelengths.
            (None, true, _)
                if self
                    .numerals()
                    .map(|text| text.parse::<u64>().ok())
                    .is_sorted_by(|a, b| a.is_some() && a < b) =>
            {
                5
            }
            (None, ..) => return false,
        };
        self.numbers >= shortest
    }

    fn is_words(&self) -> bool {
        self.numbers == 0 && self.texts > 0
    }

    fn names(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell.text.replace("\"\"", "\"")).collect()
    }
}

impl Heading {
    pub(super) fn find(sample: &[Line], delimiter: Delimiter) -> Result<Self, Fault> {
        let lines = sample.iter().enumerate().filter(|(_, line)| line.comment().is_none());
        let rows = lines.map(|(index, line)| Row::new(index, line, delimiter));
        let rows: Vec<Row> = rows
            .filter(|row| row.extent > 0 || delimiter == Delimiter::Absent)
            .collect();
        if let Some(row) = rows.iter().find(|row| row.cells.len() > MOST_COLUMNS) {
            return Err(row.line.fault("has more than 1,000,000 cells; save the data as .npy"));
        }
        let mut counts: Vec<usize> = rows.iter().map(|row| row.numbers).filter(|&count| count > 0).collect();
        counts.sort_unstable();
        let usual = *counts.get(counts.len() / 2).ok_or_else(|| no_numbers(&rows))?;
        let full = rows.iter().position(|row| 2 * row.numbers > usual).unwrap_or(0);
        let is_numbered = |at: usize| rows[at].is_numbered_header(&rows[at + 1..]);
        let model_at = full + usize::from(is_numbered(full));
        let model = &rows[model_at];
        let has_row_names = |header: &Row| has_row_names(header, model, rows.get(model_at + 1));
        // Unquoted decimal commas double the cells of a row, and its header must not pass for a title then.
        let is_halved = |row: &Row| delimiter == Delimiter::Mark(',') && 2 * row.cells.len() == model.numbers;
        let is_wide = |row: &Row| 2 * row.texts > model.numbers || is_halved(row) || has_row_names(row);
        let header_at = (0..model_at).rfind(|&at| is_numbered(at) || (rows[at].is_words() && is_wide(&rows[at])));
        // Without a header, only words are a title: anything else may be a damaged row, and is reported as one.
        let titles = header_at.unwrap_or_else(|| rows.iter().take_while(|row| row.is_words()).count());
        let mut heading = Self {
            first_row: rows[header_at.map_or(titles, |at| at + 1)].index,
            names: None,
            width: model.cells.len(),
            extent: model.extent,
            model_line: model.line.number,
            notes: Vec::new(),
        };
        if let Some(last) = rows[..titles].last() {
            heading.notes.push(match titles {
                1 => format!("skipped line {} as a title", last.line.number),
                _ => format!(
                    "skipped lines {} to {} as titles",
                    rows[0].line.number, last.line.number
                ),
            });
        }
        match header_at {
            Some(at) => {
                check_single_header(&rows[at], rows[..at].last())?;
                heading.take_header(&rows[at], has_row_names(&rows[at]), model, delimiter)?;
            }
            None => heading.take_comment(sample, model, delimiter),
        }
        if header_at.is_none() && model.numbers > 1 && model.counts_from().is_some() && rows.len() > 1 {
            heading.notes.push(format!(
                "took line {} as a sample; if it is a header, delete it",
                model.line.number
            ));
        }
        heading.width = heading.width.min(heading.extent + WIDEST_MARGIN);
        Ok(heading)
    }

    fn take_header(
        &mut self,
        header: &Row,
        has_row_names: bool,
        model: &Row,
        delimiter: Delimiter,
    ) -> Result<(), Fault> {
        let mut names = header.names();
        if has_row_names {
            names.insert(0, String::new());
        } else if header.cells.len() < model.extent || header.extent > model.cells.len() {
            let remedy = if delimiter == Delimiter::Mark(',') && header.extent < model.extent {
                "name every column, and if the numbers have decimal commas write them with points"
            } else {
                "give every column one name and every row one value for it"
            };
            let (names, line, cells) = (header.extent, model.line.number, model.extent);
            return Err(header.line.fault(format!(
                "has {names} names, but line {line} has {cells} cells; {remedy}"
            )));
        }
        if header.numbers > 0 {
            self.notes.push(format!(
                "took the numbers on line {} as the names of the columns",
                header.line.number
            ));
        }
        self.extent = self.extent.max(header.extent);
        names.resize(self.width, String::new());
        self.names = Some(names);
        Ok(())
    }

    /// `numpy.savetxt` writes its header as a comment, with whatever delimiter was typed.
    fn take_comment(&mut self, sample: &[Line], model: &Row, delimiter: Delimiter) {
        let comments = sample[..self.first_row].iter().filter(|line| line.comment().is_some());
        let reading = |line| {
            let mut readings = [delimiter]
                .into_iter()
                .chain(Delimiter::ALL)
                .map(|delimiter| Row::new(0, line, delimiter));
            readings.find(|row| row.is_words() && row.extent == model.extent)
        };
        // Names are shorter than a remark that happens to have as many words.
        if let Some(header) = comments.filter_map(reading).min_by_key(|row| row.line.text.len()) {
            let mut names = header.names();
            names.resize(self.width, String::new());
            self.notes.push(format!(
                "took the comment on line {} as the names of the columns",
                header.line.number
            ));
            self.names = Some(names);
        }
    }
}

fn check_single_header(header: &Row, above: Option<&Row>) -> Result<(), Fault> {
    let is_twin = |above: &&Row| above.texts >= header.texts.max(2) && above.extent == header.extent;
    if let Some(above) = above
        .filter(is_twin)
        .filter(|above| above.line.number + 1 == header.line.number)
    {
        let problem = format!(
            "and line {} both look like a header; keep one row of names",
            header.line.number
        );
        return Err(above.line.fault(problem));
    }
    Ok(())
}

/// R's `write.table` gives its row names no place in the header.
fn has_row_names(header: &Row, model: &Row, next: Option<&Row>) -> bool {
    let is_name = |first: &Cell| first.is_quoted || content(first.text) == Content::Text;
    let start = |row: &Row| row.cells.first()?.text.parse::<u8>().ok();
    let counts = matches!(
        (start(model), next.map(start)),
        (Some(0), None | Some(Some(1))) | (Some(1), None | Some(Some(2)))
    );
    // In `1,5` under one name, the comma may be a decimal mark.
    let is_count = counts && (header.cells.len() > 1 || !model.line.text.contains(','));
    header.cells.len() + 1 == model.extent && (is_count || model.cells.first().is_some_and(is_name))
}

fn no_numbers(rows: &[Row]) -> Fault {
    let second = rows
        .get(1)
        .and_then(|row| Some((row.line.number, row.cells.first()?.text)));
    match second {
        Some((line, text)) => Fault::Cell {
            line,
            column: "column 1".into(),
            problem: super::number::complaint(text),
        },
        None => Fault::Format {
            kind: "text with no rows of numbers",
            remedy: "put one sample on each line",
        },
    }
}
