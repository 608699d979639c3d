//! NumPy's `.npz` format: a ZIP archive of `.npy` files.

use std::fs::File;
use std::io::{BufReader, Read};

use zip::{CompressionMethod, ZipArchive};

use super::layout::{BEST_COMPRESSION, BUFFER_BYTES, Limits};
use super::npy::{self, Header};
use super::variable::{MOST_VARIABLES, TOO_MANY_VARIABLES, Variable};
use crate::error::Fault;
use crate::refusal::{EXPORT, Refusal, UNPACK};

const FORMAT: &str = ".npz";

const SPARSE: Refusal = Refusal::new(
    "a sparse matrix from scipy.sparse.save_npz",
    "only dense data is supported; numpy.save its .toarray()",
);
const OFFICE: Refusal = Refusal::new(
    "an Office file, and no .xlsx workbook",
    "save the table as .xlsx or CSV",
);
const PYTORCH: Refusal = Refusal::new(
    "a PyTorch file",
    "load it and use numpy.savez(file, X=X.numpy(), y=y.numpy())",
);
const EMPTY: Refusal = Refusal::new("an empty archive", EXPORT);
const NO_ARRAYS: Refusal = Refusal::new("a ZIP archive with no NumPy arrays", UNPACK);

/// Other formats that are ZIP archives, each known by the end of a member's name.
const TELLTALE_MEMBERS: [(&str, Refusal); 2] = [("[Content_Types].xml", OFFICE), ("data.pkl", PYTORCH)];

type Zip<'a> = ZipArchive<BufReader<&'a File>>;

fn damaged(detail: impl ToString) -> Fault {
    Fault::damaged(FORMAT, detail)
}

pub(super) fn list(file: &File) -> Result<Vec<Variable>, Fault> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    if archive.len() > MOST_VARIABLES {
        return Err(TOO_MANY_VARIABLES.of_file());
    }

    let mut variables = Vec::new();
    let mut other_members = Vec::new();
    for index in 0..archive.len() {
        let member = member_name(&mut archive, index)?;
        match member.strip_suffix(".npy") {
            Some(name) => variables.push(describe(&mut archive, index, name)),
            None => other_members.push(member),
        }
    }

    if variables.is_empty() {
        return Err(identify_other_format(&other_members).of_file());
    }
    if is_sparse_matrix(&variables) {
        return Err(SPARSE.of_file());
    }
    Ok(variables)
}

fn member_name(archive: &mut Zip, index: usize) -> Result<String, Fault> {
    let member = archive.by_index_raw(index).map_err(damaged)?;
    Ok(member.name().map_err(damaged)?.to_string())
}

/// A damaged member matters only if it is loaded, and shows its fault then.
fn describe(archive: &mut Zip, index: usize, name: &str) -> Variable {
    let member = archive.by_index(index).ok();
    let header = member.and_then(|mut member| Header::read(&mut member).ok());

    Variable {
        name: name.into(),
        numbers: header.as_ref().and_then(Header::numbers),
        shape: header.map(|header| header.shape).unwrap_or_default(),
        place: index as u64,
    }
}

fn identify_other_format(members: &[String]) -> Refusal {
    if members.is_empty() {
        return EMPTY;
    }

    let has_member = |ending: &str| members.iter().any(|member| member.ends_with(ending));
    let known = TELLTALE_MEMBERS.iter().find(|(ending, _)| has_member(ending));
    known.map_or(NO_ARRAYS, |&(_, refusal)| refusal)
}

fn is_sparse_matrix(variables: &[Variable]) -> bool {
    let has = |name: &str| variables.iter().any(|variable| variable.name == name);
    has("format") && has("shape") && has("data") && !has("X")
}

pub(super) fn load_text(file: &File, variable: &Variable) -> Result<Option<String>, Fault> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let mut member = archive.by_index(variable.place as usize).map_err(damaged)?;

    npy::read_text(&mut member).map_err(|fault| fault.read_error_as_damage(FORMAT))
}

/// `read` is [`npy::read`] or [`npy::read_tensor`].
pub(super) fn load<T>(
    file: &File,
    variable: &Variable,
    memory: u64,
    read: fn(&str, &mut dyn Read, Limits) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let file_bytes = file.metadata()?.len();
    let mut archive = ZipArchive::new(BufReader::with_capacity(BUFFER_BYTES, file)).map_err(damaged)?;
    let mut member = archive.by_index(variable.place as usize).map_err(damaged)?;

    // The directory's sizes are promises too, so the file's own length bounds them.
    let packed_bytes = member.compressed_size().min(file_bytes);
    let most_unpacked = match member.compression() {
        CompressionMethod::Stored => packed_bytes,
        _ => packed_bytes.saturating_mul(BEST_COMPRESSION),
    };
    let stored = member.size().min(most_unpacked);

    read(&variable.name, &mut member, Limits { stored, memory }).map_err(|fault| fault.read_error_as_damage(FORMAT))
}
