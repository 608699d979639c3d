//! A checksum inside a file, by which a later edit shows wherever the file is kept.
//!
//! The seal is a comment of the file's own format, near its end. It holds the CRC-32 of all the other bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::ledger::checksum;

const MARK: &str = "sindex crc32 ";
/// A seal is sought this far from the end, since an editor may append to a file.
const SEARCHED_BYTES: u64 = 16 << 20;
/// Enough to tell a format, and to hold what follows its seal.
const EDGE_BYTES: u64 = 64;

/// What a file's seal says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Seal {
    Intact,
    Broken,
    Missing,
}

/// The formats that can be sealed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Carrier {
    Svg,
    Png,
    Pdf,
    Zip,
}

impl Carrier {
    fn of(mut file: &File) -> io::Result<Option<Self>> {
        let mut opening = Vec::new();
        file.rewind()?;
        file.take(EDGE_BYTES).read_to_end(&mut opening)?;

        let signatures: [(&[u8], Self); 4] = [
            (b"<svg", Self::Svg),
            (b"\x89PNG", Self::Png),
            (b"%PDF-", Self::Pdf),
            (b"PK\x03\x04", Self::Zip),
        ];
        let found = signatures.iter().find(|(signature, _)| opening.starts_with(signature));
        Ok(found.map(|&(_, carrier)| carrier))
    }

    /// Its length does not depend on `crc`.
    fn seal(self, crc: u32) -> Vec<u8> {
        let text = format!("{MARK}{crc:08x}");
        match self {
            Self::Svg => format!("<!-- {text} -->\n").into(),
            Self::Pdf => format!("% {text}\n").into(),
            Self::Zip => text.into(),
            Self::Png => {
                let (kind, content) = ("tEXt", format!("Comment\0{text}"));
                let chunk = [kind, &content].concat();
                let [length, crc] = [content.len() as u32, crc32fast::hash(chunk.as_bytes())].map(u32::to_be_bytes);
                [&length, chunk.as_bytes(), &crc].concat()
            }
        }
    }

    /// Readies the last bytes of a file for a seal, and returns its place among them.
    fn make_room(self, ending: &mut [u8]) -> Option<usize> {
        match self {
            Self::Svg => Some(ending.len()),
            // Before the last chunk, which opens with its length.
            Self::Png => last_place(ending, b"IEND")?.checked_sub(size_of::<u32>()),
            // Here it moves nothing that the table of objects points to.
            Self::Pdf => last_place(ending, b"startxref"),
            // An archive ends with the length of its comment.
            Self::Zip => {
                *ending.last_chunk_mut()? = (self.seal(0).len() as u16).to_le_bytes();
                Some(ending.len())
            }
        }
    }
}

/// Whether the file at `path` is a picture or an archive, as a named file is.
pub(super) fn can_be_sealed(path: &Path) -> io::Result<bool> {
    Ok(Carrier::of(&File::open(path)?)?.is_some())
}

/// An SVG picture as a [`NamedFile`](crate::NamedFile) holds it.
pub fn sealed_svg(svg: String) -> String {
    let seal = Carrier::Svg.seal(crc32fast::hash(svg.as_bytes()));
    svg + &String::from_utf8_lossy(&seal)
}

/// Seals a file that sindex has just written. One of another format, or with an intact seal, stays as it is.
pub(super) fn seal(path: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let Some(carrier) = Carrier::of(&file)? else {
        return Ok(());
    };
    let (start, mut ending) = ending_of(&file, EDGE_BYTES)?;
    if last_place(&ending, MARK.as_bytes()).is_some() && Seal::of(&file)? == Seal::Intact {
        return Ok(());
    }
    let Some(place) = carrier.make_room(&mut ending) else {
        return Ok(());
    };

    let crc = crc_with_ending(&file, start, &ending)?;
    ending.splice(place..place, carrier.seal(crc));
    file.seek(SeekFrom::Start(start))?;
    file.write_all(&ending)?;
    file.sync_all()
}

impl Seal {
    pub(super) fn of(file: &File) -> io::Result<Self> {
        let Some(carrier) = Carrier::of(file)? else {
            return Ok(Self::Missing);
        };
        let (start, mut ending) = ending_of(file, SEARCHED_BYTES)?;
        let Some(mark) = last_place(&ending, MARK.as_bytes()) else {
            return Ok(Self::Missing);
        };

        let blank = carrier.seal(0);
        let first = mark.saturating_sub(last_place(&blank, MARK.as_bytes()).unwrap_or(0));
        let found: Vec<u8> = ending.drain(first..ending.len().min(first + blank.len())).collect();
        let is_intact = found == carrier.seal(crc_with_ending(file, start, &ending)?);
        Ok(if is_intact { Self::Intact } else { Self::Broken })
    }
}

/// Where the last `count` bytes of a file start, and those bytes.
fn ending_of(mut file: &File, count: u64) -> io::Result<(u64, Vec<u8>)> {
    let start = file.metadata()?.len().saturating_sub(count);
    let mut ending = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut ending)?;
    Ok((start, ending))
}

/// Of the file up to `start`, and then `ending`.
fn crc_with_ending(mut file: &File, start: u64, ending: &[u8]) -> io::Result<u32> {
    file.rewind()?;
    Ok(checksum(file.take(start).chain(ending))?.1)
}

fn last_place(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).rposition(|window| window == part)
}
