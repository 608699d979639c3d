//! NumPy's `.npy` format.

use std::io::Read;

use npyz::{DType, NpyFile, Order, TypeChar};

use crate::{Array, Fault};

/// Reads one array from a stream of `held` bytes, and takes its memory from `available`.
pub(crate) fn read(name: &str, stream: impl Read, held: u64, available: &mut u64) -> Result<Array, Fault> {
    let file = NpyFile::new(stream).map_err(|error| Fault::damaged("NumPy", error))?;
    let unsupported = |kind: &'static str, remedy: &'static str| Fault::Unsupported { name: name.into(), kind, remedy };
    let DType::Plain(dtype) = file.dtype() else {
        return Err(unsupported("a structured array", "save numpy.lib.recfunctions.structured_to_unstructured of it"));
    };
    if file.shape().len() > 2 {
        return Err(unsupported("an array of more than two dimensions", "reshape it to one row for each sample"));
    }
    let count: u128 = file.shape().iter().map(|&size| u128::from(size)).product();
    let size = dtype.size_field();
    let stream = Stream { name, file, count, size, held, available };
    match (dtype.type_char(), size) {
        (TypeChar::Float, 8) => stream.decode(|value: f64| value),
        (TypeChar::Float, 4) => stream.decode(|value: f32| value),
        (TypeChar::Float, 2) => stream.decode(npyz::half::f16::to_f32),
        (TypeChar::Int, 8) => stream.decode(|value: i64| value as f64),
        (TypeChar::Int, 4) => stream.decode(|value: i32| f64::from(value)),
        (TypeChar::Int, 2) => stream.decode(|value: i16| f32::from(value)),
        (TypeChar::Int, 1) => stream.decode(|value: i8| f32::from(value)),
        (TypeChar::Uint, 8) => stream.decode(|value: u64| value as f64),
        (TypeChar::Uint, 4) => stream.decode(|value: u32| f64::from(value)),
        (TypeChar::Uint, 2) => stream.decode(|value: u16| f32::from(value)),
        (TypeChar::Uint, 1) => stream.decode(|value: u8| f32::from(value)),
        (TypeChar::Bool, _) => stream.decode(|value: bool| f32::from(value)),
        (TypeChar::Complex, _) => {
            Err(unsupported("complex", "only real data is supported; if the imaginary part is zero, save its .real"))
        }
        (TypeChar::Object, _) => Err(unsupported(
            "an object array",
            "save it as numbers, with .astype(float) or for a sparse matrix .toarray()",
        )),
        _ => Err(unsupported("not an array of ordinary numbers", "save it with .astype(float)")),
    }
}

struct Stream<'a, R: Read> {
    name: &'a str,
    file: NpyFile<R>,
    count: u128,
    size: u64,
    held: u64,
    available: &'a mut u64,
}

impl<R: Read> Stream<'_, R> {
    fn decode<S: npyz::Deserialize, T: Copy + Default>(self, convert: impl Fn(S) -> T) -> Result<Array, Fault>
    where
        Vec<T>: Into<crate::Values>,
    {
        let promised = self.count.saturating_mul(self.size.into());
        if promised > self.held.into() {
            return Err(Fault::Truncated { name: self.name.into(), promised, held: self.held });
        }
        crate::reader::reserve(self.name, self.count * size_of::<T>() as u128, self.available)?;
        let shape: Vec<usize> = self.file.shape().iter().map(|&size| size as usize).collect();
        let mut values = vec![T::default(); self.count as usize];
        // A column-major file is laid down in place, one column at a time.
        let columns =
            if self.file.order() == Order::Fortran && shape.len() == 2 { shape[1].min(values.len()) } else { 1 };
        let mut stored = self.file.data::<S>().map_err(|error| Fault::damaged("NumPy", error))?;
        for column in 0..columns {
            for (slot, value) in values[column..].iter_mut().step_by(columns).zip(&mut stored) {
                *slot = convert(value.map_err(|error| Fault::damaged("NumPy", error))?);
            }
        }
        Array::new(shape, values)
    }
}
