//! What a spreadsheet saves for a cell that has failed. Most such marks start with `#`, as comments do.

/// The marks that do not end in `!` or `?`, or are not in capitals. Most are `#N/A` in another language.
const IRREGULAR_MARKS: &[&str] = &[
    "#N/A",
    "#N/B",
    "#N/D",
    "#NV",
    "#I/T",
    "#YOK",
    "#Н/Д",
    "#Δ/Υ",
    "#HIÁNYZIK",
    "#NEDOSTUPNÝ",
    "#NENÍ_K_DISPOZICI",
    "#GETTING_DATA",
    "#DIV/0",
    "#ERROR",
    "#FEHLER",
    "#DIV/0!",
    "#NAME?",
    "#NUM!",
    "#VALUE!",
];
/// LibreOffice writes a number after one of these, as in `Err:502`.
const NUMBERED_MARKS: [&str; 4] = ["Err:", "Fehler:", "Errore:", "Fout:"];

/// Whether a cell is surely an error, such as `#N/D`, `#DIV/0!`, `#¿NOMBRE?` or `Err:502`.
pub(super) fn is_error(cell: &str) -> bool {
    if !cell.starts_with('#') {
        let mut codes = NUMBERED_MARKS.iter().filter_map(|mark| cell.strip_prefix(mark));
        return codes.any(|code| code.parse::<u16>().is_ok());
    }

    let is_regular = may_be_error(cell) && cell.ends_with(['!', '?']);
    is_regular || IRREGULAR_MARKS.contains(&cell.to_uppercase().as_str())
}

/// Whether a cell is `#` and a word in capitals, as an error is in any language.
pub(super) fn may_be_error(cell: &str) -> bool {
    let Some(word) = cell.strip_prefix('#') else {
        return false;
    };

    // Beyond ASCII are other scripts, the Spanish `¡`, and what stands for bytes that could not be decoded.
    let opens_word = |first: char| first.is_ascii_alphabetic() || !first.is_ascii();
    word.starts_with(opens_word) && !word.contains(|letter: char| letter.is_lowercase() || letter == ' ')
}

/// A number that does not fit its cell is shown as `####`, and may be saved so.
pub(super) fn is_too_narrow(cell: &str) -> bool {
    cell.len() > 1 && cell.bytes().all(|byte| byte == b'#')
}
