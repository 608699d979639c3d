//! What the first rows say about a table: its names, its shape, and where its samples start.

use super::content::{Content, complaint};
use super::options::TextOptions;
use super::row::Row;
use super::{header, numerals};
use crate::error::Fault;
use crate::memory::facts::TextFacts;
use crate::refusal::Refusal;

/// A row may end before a last column of this name, as LabVIEW's do.
const REMARKS: [&str; 3] = ["comment", "note", "remark"];
const NO_NUMBERS: Refusal = Refusal::new("text with no rows of numbers", "put one sample on each line");
const ALL_SKIPPED: Refusal = Refusal::new("text of which ⟦skip⟧ leaves no rows", "skip fewer lines");

#[derive(Default)]
pub(super) struct Layout {
    pub(super) options: TextOptions,
    pub(super) delimiter: u8,
    pub(super) last_heading_line: usize,
    pub(super) names: Option<Vec<String>>,
    /// The fewest cells that a row may have, as `model_line` shows, and the most that it may fill.
    pub(super) fewest_cells: usize,
    pub(super) width: usize,
    pub(super) model_line: usize,
    /// For each column, whether a sample has a word there. Words in those alone are a sample whose numbers are missing.
    pub(super) has_words: Vec<bool>,
    pub(super) may_start_with_header: bool,
    pub(super) notes: Vec<String>,
    pub(super) facts: TextFacts,
}

impl Layout {
    pub(super) fn of(top: &[Row], delimiter: u8, options: TextOptions) -> Result<Self, Fault> {
        let rows: Vec<&Row> = top.iter().filter(|row| row.is_filled()).collect();
        let of_words = header::of_words(&rows, delimiter, options);
        let typical = of_words
            .as_ref()
            .map_or_else(|| typical_row(&rows, options), |places| Ok(rows[places.end]))?;
        let comment = header::in_comments(top, typical, delimiter, options);
        // Above a row like any other, the header that the user speaks of is the comment.
        let is_sample = !rows[0].is_words() && !numerals::may_be_names(rows[0], &rows[1..], typical);
        let header = options.header.filter(|_| comment.is_none() || !is_sample);
        let places = of_words.map_or_else(|| header::find(&rows, typical, TextOptions { header, ..options }), Ok)?;
        let (heading, samples) = rows.split_at(places.end);
        let (titles, header) = heading.split_at(places.start);
        let is_usual = |row: &&&Row| row.len() == typical.len() || row.extent == typical.extent;
        let model = samples.iter().find(is_usual).ok_or(NO_NUMBERS.of_file())?;
        // Around a comment that holds the names, a line of `####` is a rule and no failed cell.
        let is_rule = |row: &&Row| row.line.comment() == Some("") && row.line.number < samples[0].line.number;
        let last_rule = comment.as_ref().map(|names| top.iter().rfind(is_rule).unwrap_or(names));

        let mut layout = Self {
            options,
            delimiter,
            has_words: typical.cells().map(|cell| Content::of(cell) == Content::Word).collect(),
            last_heading_line: heading.last().copied().or(last_rule).map_or(0, |row| row.line.number),
            ..Self::default()
        };
        layout.note_skipped(titles, "a title", "titles");
        if let [names, units @ ..] = header {
            layout.take_names(names, samples);
            layout.note_skipped(units, "units", "units");
        } else if let Some(comment) = comment {
            layout.note(format!("took the comment on line {} as the names", comment.line.number));
            layout.take_names(&comment, samples);
        } else {
            layout.take_shape(model, 0, samples);
            layout.do_without_names(samples, typical)?;
        }
        Ok(layout)
    }

    pub(super) fn fits(&self, row: &Row) -> bool {
        row.len() >= self.fewest_cells && row.extent <= self.width
    }

    /// Whether a line that is skipped has the shape of a sample, and more numbers than words.
    pub(super) fn is_like_sample(&self, row: &Row) -> bool {
        self.fits(row) && row.numbers() >= row.words().max(1)
    }

    /// The first `unnamed` columns have no cell in `model`. Its empty cells at the end count if a sample fills them.
    fn take_shape(&mut self, model: &Row, unnamed: usize, samples: &[&Row]) {
        self.model_line = model.line.number;
        self.fewest_cells = unnamed + model.extent;
        let widest = samples.iter().map(|row| row.extent).max().unwrap_or(0);
        self.width = widest.clamp(self.fewest_cells, unnamed + model.len());
    }

    fn take_names(&mut self, header: &Row, samples: &[&Row]) {
        let (line, options) = (header.line.number, self.options);
        let unnamed = usize::from(header::omits_row_names(header, samples, options.header));
        self.take_shape(header, unnamed, samples);
        let names = std::iter::repeat_n("", unnamed).chain(header.cells());
        self.names = Some(names.take(self.width).map(String::from).collect());
        let last = header.cell(header.extent - 1).to_lowercase();
        self.fewest_cells -= usize::from(header.extent > 1 && REMARKS.contains(&last.trim_end_matches('s')));

        if header.numbers() > 0 && options.header.is_none() {
            let doubt = format!("if they are a sample, give {}", options.with_header(false));
            self.note(format!("took the numbers on line {line} as the names; {doubt}"));
        }
        if header.line.text.contains(char::REPLACEMENT_CHARACTER) {
            let problem = format!("the names on line {line} hold {}", options.undecoded_bytes());
            self.note(problem.clone());
            self.facts.garbled_names = Some(problem);
        }
    }

    /// Numbers may be names too, such as wavelengths, and only the user knows.
    fn do_without_names(&mut self, samples: &[&Row], typical: &Row) -> Result<(), Fault> {
        let (first, below) = (samples[0], &samples[1..]);
        let (line, options) = (first.line.number, self.options);
        let as_names = format!("if it names the columns, give {}", options.header_on(line));
        if options.header.is_none() && self.fits(first) {
            if numerals::may_be_names(first, below, typical) {
                let word = first.words_above_numbers(typical).next();
                let cause = word.map_or("has numbers in order".into(), |word| complaint(word, options));
                return Err(first.fault(format!("{cause}; {as_names}; if not, {}", options.with_header(false))));
            } else if numerals::are_regular(first, below) {
                self.note(format!("took line {line} as a sample; {as_names}"));
            }
            self.may_start_with_header = first.line.text == "0";
        }
        if first.len() > self.width {
            self.note("left out the empty cells that end every row; if they are the labels, those are missing".into());
        }
        // R quotes its row names and no number, which marks them even where there is no header.
        let is_bare = |after_name: &str| after_name.contains(char::is_alphanumeric);
        let is_marked = |text: &str| text.starts_with('"') && text.split('"').nth(2).is_some_and(is_bare);
        let are_marked = samples.iter().all(|row| is_marked(row.line.text.trim()));
        self.facts.has_row_names = are_marked && header::may_have_row_names(samples);
        Ok(())
    }

    pub(super) fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    fn note_skipped(&mut self, rows: &[&Row], one: &str, several: &str) {
        match rows.iter().map(|row| row.line.number).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => self.note(format!("skipped line {only} as {one}")),
            [first, .., last] => self.note(format!("skipped lines {first} to {last} as {several}")),
        }
    }
}

/// The row with the median count of numbers, which shows what a sample looks like.
fn typical_row<'a>(rows: &[&'a Row], options: TextOptions) -> Result<&'a Row, Fault> {
    let mut with_numbers: Vec<&Row> = rows.iter().copied().filter(|row| row.numbers() > 0).collect();
    with_numbers.sort_by_cached_key(|row| row.numbers());

    // The first row may be a header, so the second shows best what the cells hold in place of numbers.
    match (with_numbers.get(with_numbers.len() / 2), rows.get(1)) {
        (Some(median), _) => Ok(median),
        (None, Some(row)) => Err(row.fault(complaint(row.cell(0), options))),
        (None, None) if options.skip > 0 => Err(ALL_SKIPPED.of_file()),
        (None, None) => Err(NO_NUMBERS.of_file()),
    }
}
