//! Numbers as people and programs spell them, and which decimal mark a file has.

/// Apostrophes and spaces, plain and typographic, separate thousands under either decimal mark.
const NEUTRAL_SEPARATORS: [char; 5] = ['\'', '’', ' ', '\u{a0}', '\u{202f}'];

/// For a first look, before the file's own decimal mark is known.
pub(super) fn parse_with_either_mark(cell: &str) -> Option<f64> {
    let plain = cell.parse().ok();
    plain.or_else(|| parse(cell, '.')).or_else(|| parse(cell, ','))
}

/// Also reads `TRUE` and `FALSE`, thousands separators, the typographer's minus and Fortran's `5D-1`.
pub(super) fn parse(cell: &str, mark: char) -> Option<f64> {
    let unsigned = cell.trim_start_matches(['+', '-', '−']);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
        let is_true = cell.eq_ignore_ascii_case("true");
        return (is_true || cell.eq_ignore_ascii_case("false")).then_some(f64::from(is_true));
    }

    let is_separator = |letter| letter == other_mark(mark) || NEUTRAL_SEPARATORS.contains(&letter);
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    let groups = whole.split_once(is_separator);
    let are_thousands = groups.is_none_or(|(first, others)| {
        let is_full = |group: &str| matches!(group.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']);
        matches!(first.as_bytes(), [b'1'..=b'9', ..]) && first.len() <= 3 && others.split(is_separator).all(is_full)
    });
    if !are_thousands || fraction.contains(is_separator) {
        return None;
    }

    let mut plain = String::with_capacity(cell.len());
    let letters = cell.chars().filter(|&letter| !is_separator(letter));
    plain.extend(letters.map(|letter| match letter {
        ',' => '.',
        '−' => '-',
        'D' | 'd' => 'e',
        _ => letter,
    }));
    plain.parse().ok()
}

/// It may separate thousands.
fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// A file's way of writing numbers, learnt from the cells that can be read in only one way.
#[derive(Default)]
pub(super) struct Notation {
    /// Unknown until a cell shows it.
    mark: Option<char>,
    /// Whether a cell such as `1.234,5` has shown that the other mark separates thousands.
    groups_thousands: bool,
    delimiter: u8,
}

impl Notation {
    pub(super) fn of<'a>(first_cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let mut notation = Self::default();
        first_cells.for_each(|cell| notation.learn(cell));
        Self { delimiter, ..notation }
    }

    /// The first cell that shows a mark decides it.
    fn learn(&mut self, cell: &str) {
        let shown = match (parse(cell, '.'), parse(cell, ',')) {
            (Some(_), None) => '.',
            (None, Some(_)) => ',',
            _ => return,
        };
        let mark = *self.mark.get_or_insert(shown);
        self.groups_thousands |= shown == mark && cell.contains(other_mark(mark));
    }

    /// The finite number in a cell.
    pub(super) fn read(&mut self, cell: &str) -> Option<f64> {
        // The quick way, for nearly every cell: those that have no separators and nothing to teach.
        let plain = match self.mark {
            Some('.') => cell.parse().ok(),
            Some(_) if !cell.contains('.') => cell.replace(',', ".").parse().ok(),
            _ => cell.parse::<i32>().ok().map(f64::from),
        };
        let value = plain.or_else(|| self.learn_and_read(cell))?;
        value.is_finite().then_some(value)
    }

    fn learn_and_read(&mut self, cell: &str) -> Option<f64> {
        self.learn(cell);
        let mark = self.mark.unwrap_or('.');
        let value = parse(cell, mark)?;

        // While no cell has shown the mark, `1.234` is taken at its face, unless semicolons suggest decimal commas.
        if self.mark.is_none() && cell.contains('.') {
            if self.delimiter == b';' {
                return None;
            }
            self.mark = Some('.');
        }
        (self.groups_thousands || !cell.contains(other_mark(mark))).then_some(value)
    }
}
