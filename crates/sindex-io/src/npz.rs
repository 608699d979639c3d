//! NumPy's `.npz` format: a ZIP archive of `.npy` files.

use std::fs::File;
use std::io::BufReader;

use zip::{CompressionMethod, ZipArchive};

use crate::archive::{MOST_VARIABLES, TOO_MANY};
use crate::binary::BEST_COMPRESSION;
use crate::kind::{EXPORT, SAVE_AS_CSV, UNPACK};
use crate::{Array, Fault, Variable, npy};

fn damaged(error: impl ToString) -> Fault {
    Fault::damaged(".npz", error)
}

pub(crate) fn list(file: &File) -> Result<Vec<Variable>, Fault> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    if archive.len() > MOST_VARIABLES {
        return Err(TOO_MANY);
    }
    let (mut variables, mut others) = (Vec::new(), Vec::new());
    for index in 0..archive.len() {
        let name = archive
            .by_index_raw(index)
            .map_err(damaged)?
            .name()
            .map_err(damaged)?
            .to_string();
        let Some(name) = name.strip_suffix(".npy") else {
            others.push(name);
            continue;
        };
        // A damaged member matters only if it is loaded, and shows its fault then.
        let header = archive
            .by_index(index)
            .ok()
            .and_then(|mut member| npy::Header::read(&mut member).ok());
        let (shape, is_real) = header.map_or((Vec::new(), false), |header| (header.shape, header.stored.is_ok()));
        variables.push(Variable {
            name: name.into(),
            shape,
            is_real,
            place: index as u64,
        });
    }
    let has = |name: &str| variables.iter().any(|variable| variable.name == name);
    let has_other = |ending: &str| others.iter().any(|name| name.ends_with(ending));
    let (kind, remedy) = if has("format") && has("shape") && has("data") && !has("X") {
        (
            "a sparse matrix from scipy.sparse.save_npz",
            "only dense data is supported; numpy.save its .toarray()",
        )
    } else if !variables.is_empty() {
        return Ok(variables);
    } else if has_other("[Content_Types].xml") || has_other("xl/workbook.xml") {
        ("an Excel .xlsx workbook", SAVE_AS_CSV)
    } else if has_other("content.xml") {
        ("an OpenDocument spreadsheet", SAVE_AS_CSV)
    } else if has_other("data.pkl") {
        (
            "a PyTorch file",
            "load it and use numpy.savez(file, X=X.numpy(), y=y.numpy())",
        )
    } else if others.is_empty() {
        ("an empty archive", EXPORT)
    } else {
        ("a ZIP archive with no NumPy arrays", UNPACK)
    };
    Err(Fault::Format { kind, remedy })
}

pub(crate) fn load(file: &File, variable: &Variable, memory: u64) -> Result<Array, Fault> {
    let length = file.metadata()?.len();
    let mut archive = ZipArchive::new(BufReader::with_capacity(1 << 16, file)).map_err(damaged)?;
    let mut member = archive.by_index(variable.place as usize).map_err(damaged)?;
    // The directory's sizes are promises too.
    let growth = if member.compression() == CompressionMethod::Stored {
        1
    } else {
        BEST_COMPRESSION
    };
    let held = member
        .size()
        .min(member.compressed_size().min(length).saturating_mul(growth));
    npy::read(&variable.name, &mut member, held, memory).map_err(|fault| match fault {
        Fault::System(error) => damaged(error),
        other => other,
    })
}
