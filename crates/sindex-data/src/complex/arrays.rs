//! Which array of a file is X, the masks, the labels or a camera's frame.

use sindex_io::{Archive, Entries, Table, Tensor, Variable};

use crate::annotations::RawAnnotations;
use crate::columns::Columns;
use crate::error::DataError;
use crate::identifiers::Identifier;
use crate::memory::reading_error;
use crate::names::{is_label_name, is_one_of};
use crate::origin::Origin;
use crate::per_file::FileRole;
use crate::roles::Roles;
use crate::source::Source;
use crate::variables::{Form, START, TEACHER, Variables};

const MASK_NAMES: [&str; 2] = ["masks", "mask"];
const DARK_NAMES: [&str; 2] = ["dark", "darks"];
const BAD_PIXEL_NAMES: [&str; 2] = ["bad_pixels", "bad"];
const FRAME_NAMES: [&str; 5] = ["y", "intensities", "frames", "counts", "amplitudes"];

/// What an array is wanted as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    X,
    Masks,
    Labels,
    Dark,
    BadPixels,
}

impl Part {
    const ALL: [Self; 5] = [Self::X, Self::Masks, Self::Labels, Self::Dark, Self::BadPixels];

    fn name(self) -> &'static str {
        match self {
            Self::X => "X",
            Self::Masks => "masks",
            Self::Labels => "y",
            Self::Dark => "dark",
            Self::BadPixels => "bad_pixels",
        }
    }

    /// In y = |Ax|², x is the signal, so only a matrix is X.
    fn is_named_by(self, variable: &Variable) -> bool {
        let name = variable.name();
        match self {
            Self::X => name == "X" || (name == "x" && Form::of(variable.shape()) == Form::Matrix),
            Self::Masks => is_one_of(name, &MASK_NAMES),
            Self::Labels => is_one_of(name, &FRAME_NAMES) || is_label_name(name),
            Self::Dark => is_one_of(name, &DARK_NAMES),
            Self::BadPixels => is_one_of(name, &BAD_PIXEL_NAMES),
        }
    }

    fn could_be(self, variable: &Variable) -> bool {
        match (self, Form::of(variable.shape())) {
            (Self::Labels | Self::Dark | Self::BadPixels, form) => form != Form::Scalar && !variable.is_complex(),
            (_, form) => form == Form::Matrix,
        }
    }
}

/// The arrays of an archive that may be `part`: those with its name, or else those of its form that nothing else claims.
pub(super) fn candidates<'a>(archive: &'a Archive, part: Part, taken: &[&str]) -> Vec<&'a Variable> {
    let all = || {
        archive
            .variables()
            .iter()
            .filter(|variable| !is_one_of(variable.name(), taken))
    };
    let exact: Vec<&Variable> = all().filter(|variable| variable.name() == part.name()).collect();
    let named: Vec<&Variable> = all().filter(|variable| part.is_named_by(variable)).collect();

    let is_claimed = |variable: &Variable| {
        let has_other_name = Part::ALL.iter().any(|other| other.is_named_by(variable));
        has_other_name || is_one_of(variable.name(), &[TEACHER, START])
    };
    let guessed = all().filter(|variable| variable.is_numeric() && part.could_be(variable) && !is_claimed(variable));
    [exact, named, guessed.collect()]
        .into_iter()
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

/// An opened file.
pub(super) enum Held {
    Tensor(Tensor),
    Archive(Archive),
    Table(Table),
    /// Its one array has been taken.
    Nothing,
}

/// A file, and which of its arrays have been taken.
pub(super) struct Arrays<'a> {
    pub(super) source: Source<'a>,
    pub(super) held: Held,
    pub(super) taken: Vec<String>,
    /// The name of the last column or variable that was taken.
    pub(super) last_name: Option<String>,
    /// What a table held beside the array that was taken from it.
    pub(super) margins: Margins,
}

/// The columns of a table that are neither X nor the labels, and where X lay among them.
#[derive(Default)]
pub(super) struct Margins {
    pub(super) identifiers: Vec<Identifier>,
    pub(super) annotations: RawAnnotations,
    pub(super) origin: Origin,
}

impl Arrays<'_> {
    /// The array that is `part`, which the user may have named as `target`.
    pub(super) fn take(
        &mut self,
        part: Part,
        target: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Tensor, DataError> {
        let archive = match std::mem::replace(&mut self.held, Held::Nothing) {
            Held::Archive(archive) => archive,
            Held::Table(table) => return self.take_table(&table, part, target, notes),
            Held::Tensor(tensor) if target.is_none() => return Ok(tensor),
            Held::Tensor(_) => {
                return Err(self
                    .source
                    .error("this is one array, with nothing for ⟦target⟧ to name; leave that out"));
            }
            Held::Nothing => {
                return Err(self
                    .source
                    .error("this is one array, so give X and the labels in two files"));
            }
        };

        let tensor = self.take_variable(&archive, part, target, notes);
        self.held = Held::Archive(archive);
        tensor
    }

    fn take_variable(
        &mut self,
        archive: &Archive,
        part: Part,
        target: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Tensor, DataError> {
        let source = self.source;
        let variables = Variables { source, archive };

        let taken: Vec<&str> = self.taken.iter().map(String::as_str).collect();
        let variable = match (target, &candidates(archive, part, &taken)[..]) {
            (Some(target), _) => variables
                .named(target)
                .ok_or_else(|| variables.missing(target, "give one of these as ⟦target⟧"))?,
            (None, &[variable]) => variable,
            (None, _) => return Err(variables.missing(part.name(), "save it under that name")),
        };
        if target.is_none() && !variable.name().eq_ignore_ascii_case(part.name()) {
            notes.push(format!("took {variable} as {}", part.name()));
        }

        self.taken.push(variable.name().into());
        self.last_name = Some(variable.name().into());
        archive.load_tensor(variable).map_err(reading_error)
    }

    /// The variable of this name, if this is an archive that has one.
    pub(super) fn named(&self, name: &str) -> Result<Option<Tensor>, DataError> {
        let Held::Archive(archive) = &self.held else {
            return Ok(None);
        };
        let source = self.source;
        let variable = Variables { source, archive }.named(name);
        variable
            .map(|variable| archive.load_tensor(variable).map_err(reading_error))
            .transpose()
    }

    /// A table's columns of data, without any index; or for labels the one that is marked, if one is.
    fn take_table(
        &mut self,
        table: &Table,
        part: Part,
        target: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Tensor, DataError> {
        let source = self.source;
        let mut roles = Roles::assign(Columns { source, table }, target, &[])?;
        let mut own_notes = table.notes().to_vec();
        self.margins.identifiers = roles.identifiers();

        let mut marked = None;
        match part {
            Part::Labels => marked = roles.marked_label(&mut own_notes)?,
            Part::X if source.role == FileRole::Data => self.margins.annotations = roles.take_annotations()?,
            Part::X | Part::Masks | Part::Dark | Part::BadPixels => {}
        }
        own_notes.extend(roles.left_out_note());
        notes.extend(own_notes.iter().map(|note| source.note(note)));

        let columns = marked.map_or_else(|| roles.kept.clone(), |column| vec![column]);
        self.margins.origin = Origin::of_table(&roles, None);
        self.last_name = roles.columns.sole_name(&columns);
        tensor_of(source, table, &columns)
    }
}

/// These columns of a table, checked.
pub(super) fn tensor_of(source: Source, table: &Table, columns: &[usize]) -> Result<Tensor, DataError> {
    source.check_cells(table, columns)?;
    let mut entries = vec![0.0; table.rows() * columns.len()];
    for (place, &column) in columns.iter().enumerate() {
        let slots = entries[place..].iter_mut().step_by(columns.len());
        slots.zip(table.column(column)).for_each(|(slot, value)| *slot = value);
    }
    Tensor::new(vec![table.rows(), columns.len()], Entries::Real(entries)).map_err(|fault| source.error(fault))
}
