//! A TIFF as its decoder needs to see it, since that reads neither palettes nor frames that have no page.

use std::io::{self, Read, Seek, SeekFrom};

pub(super) struct View<R> {
    stream: R,
    position: u64,
    /// Two bytes that are read in place of those at this position.
    pub(super) patch: Option<(u64, [u8; 2])>,
    /// Added to each position that is sought.
    pub(super) shift: u64,
}

impl<R> View<R> {
    /// `stream` is at its start.
    pub(super) fn new(stream: R) -> Self {
        Self {
            stream,
            position: 0,
            patch: None,
            shift: 0,
        }
    }
}

impl<R: Read> Read for View<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let read = self.position..self.position + count as u64;
        if let Some((first, bytes)) = self.patch {
            for (place, byte) in (first..).zip(bytes).filter(|(place, _)| read.contains(place)) {
                buffer[(place - read.start) as usize] = byte;
            }
        }
        self.position = read.end;
        Ok(count)
    }
}

impl<R: Seek> Seek for View<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.stream.seek(match to {
            SeekFrom::Start(place) => SeekFrom::Start(place.saturating_add(self.shift)),
            relative => relative,
        })?;
        Ok(self.position.saturating_sub(self.shift))
    }
}
