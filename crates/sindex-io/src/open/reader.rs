//! Opening a file of any supported kind.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::kind::{HEAD_BYTES, Kind};
use super::sheet::Workbook;
use crate::binary::archive::Archive;
use crate::binary::layout::Limits;
use crate::binary::npy;
use crate::error::{Fault, IoError};
use crate::frames;
use crate::memory::array::Array;
use crate::memory::table::Table;
use crate::memory::tensor::Tensor;
use crate::refusal::Refusal;
use crate::text::{self, Encoding, TextOptions};

/// Bytes for one array: a large workstation's memory.
const DEFAULT_MEMORY: u64 = 64_000_000_000;

/// A binary file's promises are checked against its length, which a pipe does not have.
const BINARY_PIPE: Refusal = Refusal::new("binary data in a pipe", "save it to a file first");

const PACKED: Refusal = Refusal::new(
    "a gzip file that holds no text",
    "unpack it with gunzip; if it is R's .rds or .RData, use write.csv",
);

const PICTURE: Refusal = Refusal::new(
    "a picture",
    "only the frames of a fit with ⟦masks⟧, and those masks, may be pictures, so give the masks that it was taken through",
);

/// What the numbers of a file may be.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    RealMatrix,
    AnyTensor,
}

/// Reads files within a memory limit. Their first bytes tell their kind, whatever their name.
#[derive(Debug, Clone)]
pub struct Reader {
    memory: u64,
    text: TextOptions,
    sheet: Option<String>,
}

/// What a file holds.
#[derive(Debug)]
#[non_exhaustive]
pub enum Contents {
    /// The array of an `.npy` file.
    Array(Array),
    /// The variables of an `.npz` or MAT file, not yet loaded.
    Archive(Archive),
    /// The rows of a text file, or of a sheet.
    Table(Table),
    /// An `.npy` file or a stack of frames, from [`Reader::open_tensor`].
    Tensor(Tensor),
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Reader {
    /// Reads arrays of up to 64 GB.
    pub fn new() -> Self {
        Self {
            memory: DEFAULT_MEMORY,
            text: TextOptions::default(),
            sheet: None,
        }
    }

    /// Refuses an array that needs more than `bytes`, from its header alone if it has one.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Reads text in this encoding. The default is UTF-8, or what a byte-order mark says.
    pub fn with_encoding(mut self, encoding: Encoding) -> Self {
        self.text.encoding = Some(encoding);
        self
    }

    /// Skips this many lines at the top of a text file, blank lines and comments included.
    pub fn with_skip(mut self, lines: usize) -> Self {
        self.text.skip = lines;
        self
    }

    /// Says whether the first row of a text file names its columns. Rows of units under the names are skipped.
    pub fn with_header(mut self, has_header: bool) -> Self {
        self.text.header = Some(has_header);
        self
    }

    /// Reads an empty row above the last as a row of missing values, where it would be skipped as a spacer.
    pub fn with_empty_rows(mut self) -> Self {
        self.text.keeps_empty_rows = true;
        self
    }

    /// Reads a word such as `Total` as any other, where its row would be refused. The caller must then judge it.
    pub fn with_captions(mut self) -> Self {
        self.text.keeps_captions = true;
        self
    }

    /// Reads the sheet of this name, or number from 1, from a workbook. The default is the first that holds anything.
    pub fn with_sheet(self, name: &str) -> Self {
        let sheet = Some(name.into());
        Self { sheet, ..self }
    }

    /// Reads one of several files that share their options, so a binary file is not refused for those of text.
    /// Messages put `scope`, such as `labels:`, before the value of each flag that they recommend.
    pub fn among_others(mut self, scope: &'static str) -> Self {
        self.text.scope = scope;
        self
    }

    /// Reads an array or a table, or lists an archive. A binary file is refused if an option for text is set.
    pub fn open(&self, path: &Path) -> Result<Contents, IoError> {
        self.contents(path, Wanted::RealMatrix)
            .map_err(|fault| fault.in_file(path))
    }

    /// The same, but an `.npy` file is read as a [`Tensor`], and so are frames: a PNG, the pages of a TIFF, or a folder
    /// of such files in the order of the numbers in their names. Frames have the shape count × height × width.
    pub fn open_tensor(&self, path: &Path) -> Result<Contents, IoError> {
        if path.is_dir() {
            return frames::read_folder(path, self.memory).map(Contents::Tensor);
        }
        self.contents(path, Wanted::AnyTensor)
            .map_err(|fault| fault.in_file(path))
    }

    /// Whether `path` is an `.npy` file of complex numbers, from its header alone. A pipe is left unread.
    pub fn is_complex_array(path: &Path) -> bool {
        path.is_file() && File::open(path).is_ok_and(|mut file| npy::is_complex(&mut file))
    }

    /// The variables of `path`, if it is an archive that can be listed. No numbers are read, and a pipe is left unread.
    pub fn list(&self, path: &Path) -> Option<Archive> {
        let file = path.is_file().then(|| File::open(path).ok())??;
        let format = Kind::of(&head_of(&file).ok()?).ok()?.archive_format()?;
        Archive::list(path, file, format, self.memory).ok()
    }

    fn contents(&self, path: &Path, wanted: Wanted) -> Result<Contents, Fault> {
        let file = File::open(path)?;
        let head = head_of(&file)?;

        let metadata = file.metadata()?;
        let kind = Kind::of(&head)?;
        let is_text = matches!(kind, Kind::Text | Kind::Gzip);
        if !is_text && !metadata.is_file() {
            return Err(BINARY_PIPE.of_file());
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(workbook) = (kind == Kind::Zip).then(|| Workbook::of(&file)).flatten() {
            return self.sheet_of(&name, workbook, &file).map(Contents::Table);
        }
        if let Some(sheet) = self.sheet.as_ref().filter(|_| self.text.scope.is_empty()) {
            let (name, known) = (sheet.clone(), "this file is no workbook; leave it out".into());
            return Err(Fault::NoSheet { name, known });
        }
        if !is_text
            && self.text.scope.is_empty()
            && let Some(option) = self.text.first_given()
        {
            return Err(Fault::NotText { option });
        }

        let memory = self.memory;
        if let Some(format) = kind.archive_format() {
            return Archive::list(path, file, format, memory).map(Contents::Archive);
        }

        // A pipe cannot be rewound, so the head is put back in front of the rest.
        let stream = head.as_slice().chain(&file);
        let stored = metadata.len();
        let limits = Limits { stored, memory };
        match (kind, wanted) {
            (Kind::Npy, Wanted::RealMatrix) => {
                npy::read(&name, &mut BufReader::new(stream), limits).map(Contents::Array)
            }
            (Kind::Npy, Wanted::AnyTensor) => {
                npy::read_tensor(&name, &mut BufReader::new(stream), limits).map(Contents::Tensor)
            }
            (Kind::Picture(_), Wanted::RealMatrix) => Err(PICTURE.of_file()),
            (Kind::Picture(format), Wanted::AnyTensor) => frames::read_file(path, format, memory).map(Contents::Tensor),
            (Kind::Gzip, _) => self.unpacked(&name, MultiGzDecoder::new(stream)).map(Contents::Table),
            _ => text::read(&name, stream, memory, self.text).map(Contents::Table),
        }
    }

    fn unpacked(&self, name: &str, mut stream: impl Read) -> Result<Table, Fault> {
        let mut read = || {
            let head = head_of(&mut stream)?;
            let is_of_r = head.starts_with(b"X\n\0") || head.starts_with(b"RDX");
            if Kind::of(&head)? != Kind::Text || is_of_r {
                return Err(PACKED.of_file());
            }
            text::read(name, head.as_slice().chain(&mut stream), self.memory, self.text)
        };
        read().map_err(|fault| match fault {
            Fault::System(cause) => Fault::damaged("gzip", cause),
            other => other,
        })
    }

    fn sheet_of(&self, name: &str, workbook: Workbook, file: &File) -> Result<Table, Fault> {
        let sheet = workbook.read(file, self.sheet.as_deref(), self.memory)?;
        let options = TextOptions {
            delimiter: Some(sheet.delimiter),
            encoding: None,
            ..self.text
        };
        let mut table = text::read(name, &sheet.text[..], self.memory, options)?;
        table.notes.splice(..0, sheet.note);
        Ok(table)
    }
}

fn head_of(stream: impl Read) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}
