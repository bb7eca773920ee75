//! Sorts a one-dimensional NumPy file of integers or floats, as `numpy.sort` does.
//!
//! `cargo run --release --example sort_npy -- IN.npy OUT.npy`

use std::fs;
use std::io::{BufWriter, ErrorKind};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use npyz::{DType, NpyFile, NpyHeader, TypeChar, WriteOptions, WriterBuilder};
use py_literal::Value;
use warpline::half::f16;
use warpline::prelude::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else {
        eprintln!("usage: sort_npy IN.npy OUT.npy");
        return ExitCode::from(2);
    };
    match sort_file(input, output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: cannot sort {}: {error}", input.display());
            ExitCode::FAILURE
        }
    }
}

fn sort_file(input: &Path, output: &Path) -> Outcome {
    let mut bytes = fs::read(input)?;
    header_text(&mut bytes).map_or(Ok(()), vet_header)?;
    let mut data = &bytes[..];
    let header = NpyHeader::from_reader(&mut data).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => "it is truncated inside its header".into(),
        _ => format!("it is not a NumPy file of plain values ({error})"),
    })?;
    let &[len] = header.shape() else {
        return Err(format!("it has the shape {:?}, not one dimension", header.shape()).into());
    };
    let unsuitable =
        format!("its type is {}, not an integer or float of up to 64 bits", header.dtype().descr());
    let DType::Plain(scalar) = header.dtype() else { return Err(unsuitable.into()) };
    let sort = match (scalar.type_char(), scalar.size_field()) {
        (TypeChar::Uint, 1) => sort::<u8>,
        (TypeChar::Uint, 2) => sort::<u16>,
        (TypeChar::Uint, 4) => sort::<u32>,
        (TypeChar::Uint, 8) => sort::<u64>,
        (TypeChar::Int, 1) => sort::<i8>,
        (TypeChar::Int, 2) => sort::<i16>,
        (TypeChar::Int, 4) => sort::<i32>,
        (TypeChar::Int, 8) => sort::<i64>,
        (TypeChar::Float, 2) => sort::<f16>,
        (TypeChar::Float, 4) => sort::<f32>,
        (TypeChar::Float, 8) => sort::<f64>,
        _ => return Err(unsuitable.into()),
    };
    let (needed, held) = (u128::from(len) * u128::from(scalar.size_field()), data.len() as u128);
    if held != needed {
        let fault = if held < needed { "is truncated" } else { "has data after its array" };
        return Err(format!("it {fault}: {len} values take {needed} bytes, not {held}").into());
    }
    sort(NpyFile::with_header(header, data), output)
}

/// The dictionary that follows the magic string, the version and its own length.
fn header_text(bytes: &mut [u8]) -> Option<&mut [u8]> {
    let (start, len) = match *bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d])),
        _ => return None,
    };
    bytes[start..].get_mut(..len as usize)
}

/// Deals with the headers that npyz cannot: it refuses Python 2's `2L`, and overflows on a huge shape.
fn vet_header(text: &mut [u8]) -> Outcome {
    for at in 1..text.len() {
        if text[at] == b'L' && text[at - 1].is_ascii_digit() {
            text[at] = b' ';
        }
    }
    let Ok(Value::Dict(entries)) = String::from_utf8_lossy(text).trim().parse() else {
        return Ok(());
    };
    for (key, value) in entries {
        if let (Value::String(key), Value::Tuple(sizes) | Value::List(sizes)) = (key, value)
            && key == "shape"
            && sizes.len() > 1
        {
            return Err(
                format!("it has the shape {}, not one dimension", Value::List(sizes)).into()
            );
        }
    }
    Ok(())
}

fn sort<T>(file: NpyFile<&[u8]>, output: &Path) -> Outcome
where
    T: Ordered + npyz::Deserialize + npyz::Serialize,
{
    let dtype = file.dtype();
    let mut values: Vec<T> = file.into_vec()?;

    let (queue, start) = (Queue::global()?, Instant::now());
    let mut keys = queue.upload(&values)?;
    keys.sort()?;
    keys.copy_to_host(&mut values)?;
    let time = start.elapsed();

    // Warpline puts a NaN with a minus sign first, as `total_cmp` does. NumPy puts every NaN last.
    let leading_nans = values.iter().take_while(|x| x.partial_cmp(x).is_none()).count();
    values.rotate_left(leading_nans);

    save(&values, dtype, output)
        .map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    eprintln!("sorted {} values on {} in {time:.1?}", values.len(), queue.device());
    Ok(())
}

/// Writes a file beside `path` and renames it, so that a failure leaves `path` as it was.
fn save<T: npyz::Serialize + Copy>(values: &[T], dtype: DType, path: &Path) -> Outcome {
    // A link keeps pointing to the result, also where that is a new file.
    let targets = successors(Some(std::path::absolute(path)?), |link| {
        Some(link.parent()?.join(link.read_link().ok()?))
    });
    let path = targets.take(64).find(|path| !path.is_symlink()).ok_or("its links form a loop")?;
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|old| !old.is_file()) {
        return Err("it is not a regular file".into());
    }
    let folder = path.parent().ok_or("it is not in a folder")?;
    let file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(old) = existing {
        file.as_file().set_permissions(old.permissions())?;
    }
    let options = WriteOptions::new().dtype(dtype).shape(&[values.len() as u64]);
    let mut writer = options.writer(BufWriter::new(file.as_file())).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
