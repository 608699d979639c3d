//! Checksums of stored JSON: an object's last key, `crc32`, holds the CRC-32 of the bytes before it.

use std::io;

use serde::Serialize;

const HEX_DIGITS: usize = 8;

/// How an object is laid out.
#[derive(Debug, Clone, Copy)]
pub(super) enum Seal {
    /// On one line.
    Line,
    /// Indented, for people to read.
    Page,
}

impl Seal {
    /// The text before the checksum, and that which ends the object with or without one.
    fn frame(self) -> (&'static str, &'static str) {
        match self {
            Self::Line => (",\"crc32\":", "}"),
            Self::Page => (",\n  \"crc32\": ", "\n}"),
        }
    }

    fn ending(self, body: &[u8]) -> String {
        let (key, end) = self.frame();
        format!("{key}\"{:0HEX_DIGITS$x}\"{end}", crc32fast::hash(body))
    }

    /// Appends `object` with its checksum, and a line break.
    pub(super) fn write(self, object: &impl Serialize, bytes: &mut Vec<u8>) -> io::Result<()> {
        let start = bytes.len();
        match self {
            Self::Line => serde_json::to_writer(&mut *bytes, object)?,
            Self::Page => serde_json::to_writer_pretty(&mut *bytes, object)?,
        }

        let (_, end) = self.frame();
        bytes.truncate(bytes.len() - end.len());
        let ending = self.ending(&bytes[start..]);
        bytes.extend_from_slice(ending.as_bytes());
        bytes.push(b'\n');
        Ok(())
    }

    /// Whether these bytes end with their own checksum.
    pub(super) fn is_intact(self, bytes: &[u8]) -> bool {
        let (key, end) = self.frame();
        let ending_length = key.len() + "\"\"".len() + HEX_DIGITS + end.len();

        let bytes = bytes.trim_ascii_end();
        let (body, ending) = bytes.split_at(bytes.len().saturating_sub(ending_length));
        ending == self.ending(body).as_bytes()
    }
}
