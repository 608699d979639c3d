//! The order in which a person would put files that have numbers in their names.

use std::cmp::Ordering;
use std::collections::HashSet;

use crate::error::Fault;
use crate::refusal::Refusal;

const DECIMAL_MARKS: [char; 2] = ['.', ','];

const UNCLEAR: Refusal = Refusal::new(
    "a folder whose frames have no clear order, since a number such as 1.10 in their names could be a fraction or two counts",
    "number them 1, 2, 3 and so on",
);

/// What a point or a comma between digits does.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    /// As in `t0.25`.
    StartsFraction,
    /// As in `scan1.9` and `scan1.10`.
    SeparatesCounts,
}

/// A number in a name, after the text that leads up to it. The last piece of a name has no digits.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    digits: &'a str,
    value: f64,
}

/// The places of `names`, which have no endings, in their order: `frame2` before `frame10`, `z-2` before `z-1` and
/// `z0`, and `t0.25` before `t0.5`.
pub(super) fn natural_order(names: &[String]) -> Result<Vec<usize>, Fault> {
    let (fractions, counts) = (read(names, Mark::StartsFraction), read(names, Mark::SeparatesCounts));
    let (by_fractions, by_counts) = (order_of(&fractions), order_of(&counts));

    // No one has both 1.1 and 1.10 as fractions.
    let is_tie = |pair: &[usize]| compare(&fractions[pair[0]], &fractions[pair[1]]).is_eq();
    if by_fractions == by_counts || by_fractions.windows(2).any(is_tie) {
        return Ok(by_counts);
    }

    // Whoever pads one fraction with zeros pads them all.
    let decimals = fractions.iter().flatten();
    let decimals: Vec<&str> = decimals
        .filter_map(|piece| Some(piece.digits.split_once(DECIMAL_MARKS)?.1))
        .collect();
    let is_padded = |digits: &&str| digits.len() > 1 && digits.ends_with('0') && !digits.contains('e');
    if decimals.iter().any(is_padded) && decimals.iter().any(|digits| digits.len() != decimals[0].len()) {
        return Err(UNCLEAR.of_file());
    }
    Ok(by_fractions)
}

fn order_of(names: &[Vec<Piece>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| compare(&names[a], &names[b]));
    order
}

fn compare(one: &[Piece], other: &[Piece]) -> Ordering {
    let of_pieces = |(a, b): (&Piece, &Piece)| a.text.cmp(b.text).then(a.value.total_cmp(&b.value));
    let difference = one.iter().zip(other).map(of_pieces).find(|order| order.is_ne());
    difference.unwrap_or(one.len().cmp(&other.len()))
}

/// The pieces of each name, with their signs.
fn read(names: &[String], mark: Mark) -> Vec<Vec<Piece<'_>>> {
    let mut names: Vec<Vec<Piece>> = names.iter().map(|name| pieces_of(name, mark)).collect();

    let mut unsigned = HashSet::new();
    for (place, piece) in names.iter_mut().flat_map(|pieces| numbers_in(pieces)) {
        piece.text = piece.text.strip_suffix('+').unwrap_or(piece.text);
        unsigned.insert((place, piece.text));
    }

    // The hyphen of `frame-2` is a minus only if some `frame3` lacks it. That of `z_-2` separates nothing.
    for (place, piece) in names.iter_mut().flat_map(|pieces| numbers_in(pieces)) {
        let Some(before) = piece.text.strip_suffix('-') else {
            continue;
        };
        let follows_separator = before.ends_with(['_', '=', '-']) || (place == 0 && before.is_empty());
        if follows_separator || unsigned.contains(&(place, before)) {
            (piece.text, piece.value) = (before, -piece.value);
        }
    }
    names
}

fn numbers_in<'a, 'b>(pieces: &'b mut [Piece<'a>]) -> impl Iterator<Item = (usize, &'b mut Piece<'a>)> {
    pieces.iter_mut().filter(|piece| !piece.digits.is_empty()).enumerate()
}

fn pieces_of(mut name: &str, mark: Mark) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while !name.is_empty() {
        let (text, rest) = name.split_at(name.find(|letter: char| letter.is_ascii_digit()).unwrap_or(name.len()));
        let (digits, rest) = rest.split_at(number_length(rest, mark));
        let value = digits.replace(',', ".").parse().unwrap_or(f64::NEG_INFINITY);
        pieces.push(Piece { text, digits, value });
        name = rest;
    }
    pieces
}

/// The bytes of the number that opens `text`, with any fraction, and any exponent as in `1e-05`.
fn number_length(text: &str, mark: Mark) -> usize {
    let digits_at = |start: usize| text[start..].bytes().take_while(u8::is_ascii_digit).count();
    let extended = |length: usize, openings: [&str; 2]| {
        let opening = openings.into_iter().find(|opening| text[length..].starts_with(opening));
        let start = opening.map(|opening| length + opening.len());
        start
            .filter(|&start| digits_at(start) > 0)
            .map_or(length, |start| start + digits_at(start))
    };

    match mark {
        Mark::StartsFraction => extended(extended(digits_at(0), [".", ","]), ["e-", "e+"]),
        Mark::SeparatesCounts => digits_at(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(names: &[&str]) -> Result<Vec<String>, Fault> {
        let mut names: Vec<String> = names.iter().map(|&name| name.into()).collect();
        names.sort_by(|a, b| b.cmp(a));
        Ok(natural_order(&names)?
            .into_iter()
            .map(|place| names[place].clone())
            .collect())
    }

    #[test]
    fn names_are_ordered_by_their_numbers() {
        for names in [
            "frame1 frame2 frame10",
            "frame-1 frame-2 frame-10",
            "z-10 z-2 z-1 z0 z1 z10",
            "z-1.5 z-0.25 z+0.5 z+2",
            "z_-3 z_-2 z_-1",
            "-2 -1 0 3",
            "t0 t0.25 t0.5 t0.75 t1 t1.25 t10",
            "t0,25s t0,5s t1s",
            "t0.25 t0.50 t1.00",
            "t1e-05 t2.5e-05 t0.0001 t0.01",
            "scan1.1 scan1.2 scan1.9 scan1.10 scan2.1",
            "2024-01-09_7 2024-01-09_12 2024-01-10_1",
            "a b b2 b10 é",
        ] {
            let names: Vec<&str> = names.split(' ').collect();
            assert_eq!(sorted(&names).unwrap(), names);
        }
    }

    #[test]
    fn names_with_two_orders_are_refused() {
        assert!(sorted(&["scan1.8", "scan1.9", "scan1.10"]).is_err());
    }
}
