//! What a text file showed besides its names and numbers.

/// What it takes to match a table's rows and columns with those of another file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TextFacts {
    /// Whether the first column names the rows, though there is no header to say so.
    pub has_row_names: bool,
    /// What is wrong with the names and how to mend it, if they could not be decoded.
    pub garbled_names: Option<String>,
    /// The last of the lines that the user had skipped, if it looks like a sample.
    pub skipped_sample: Option<usize>,
    /// The empty rows above the last row that were taken for spacers.
    pub spacers: Vec<EmptyRows>,
}

/// Empty rows that follow each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct EmptyRows {
    /// The row that comes after them, from 0.
    pub next_row: usize,
    /// The number of that row's line.
    pub next_line: usize,
    /// How many there are.
    pub count: usize,
}
