//! Sorts a one-dimensional NumPy file of integers or floats, as `numpy.sort` does.
//!
//! `cargo run --release --example sort_npy -- [--memory-limit BYTES] IN.npy OUT.npy`
//!
//! The values must fit the host's memory, but not the device's. A terminal is shown the progress.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, ErrorKind, IsTerminal, Read};
use std::iter::successors;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use npyz::{DType, NpyFile, NpyHeader, TypeChar, WriteOptions, WriterBuilder};
use py_literal::Value;
use tracing::field::Field;
use tracing::{Event, Metadata, span};
use warpline::half::f16;
use warpline::prelude::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// So many values are read or written between two reports of progress.
const STEP: usize = 1 << 22;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let Some((limit, input, output)) = parse(&arguments) else {
        eprintln!("usage: sort_npy [--memory-limit BYTES] IN.npy OUT.npy");
        return ExitCode::from(2);
    };
    let outcome = sort_file(input, output, limit);
    show_line(format_args!(""));
    match outcome {
        Ok(summary) => eprintln!("{summary}"),
        Err(error) => {
            eprintln!("error: cannot sort {}: {error}", input.display());
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn parse(arguments: &[OsString]) -> Option<(Option<usize>, &Path, &Path)> {
    match arguments {
        [input, output] => Some((None, input.as_ref(), output.as_ref())),
        [flag, bytes, input, output] if flag == "--memory-limit" => {
            Some((Some(bytes.to_str()?.parse().ok()?), input.as_ref(), output.as_ref()))
        }
        _ => None,
    }
}

fn sort_file(input: &Path, output: &Path, limit: Option<usize>) -> Outcome<String> {
    let mut file = File::open(input)?;
    let (metadata, mut bytes) = (file.metadata()?, Vec::new());
    // A megabyte holds any header. Only the end of a pipe tells its length, so that is read whole.
    file.by_ref()
        .take(if metadata.is_file() { 1 << 20 } else { u64::MAX })
        .read_to_end(&mut bytes)?;
    let unread = metadata.len().saturating_sub(bytes.len() as u64);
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
    let needed = u128::from(len) * u128::from(scalar.size_field());
    let held = data.len() as u128 + u128::from(unread);
    if held != needed {
        let fault = if held < needed { "is truncated" } else { "has data after its array" };
        return Err(format!("it {fault}: {len} values take {needed} bytes, not {held}").into());
    }
    sort(
        NpyFile::with_header(header, BufReader::with_capacity(1 << 20, data.chain(file))),
        output,
        limit,
    )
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

/// The start of the file, which has been read, and the rest.
type Input<'a> = BufReader<io::Chain<&'a [u8], File>>;

fn sort<T>(file: NpyFile<Input<'_>>, output: &Path, limit: Option<usize>) -> Outcome<String>
where
    T: Ordered + npyz::Deserialize + npyz::Serialize,
{
    let queue = Queue::global()?;
    queue.set_memory_limit(limit);
    let (dtype, len, mut values) = (file.dtype(), usize::try_from(file.len())?, Vec::<T>::new());
    values.try_reserve_exact(len).map_err(|_| format!("the host has no room for {len} values"))?;
    for value in file.data()? {
        if values.len().is_multiple_of(STEP) {
            show_progress("reading", values.len(), len);
        }
        values.push(value?);
    }

    show_progress("sorting", 0, 1);
    let start = Instant::now();
    tracing::subscriber::with_default(SortProgress, || queue.sort_host(&mut values))?;
    let time = start.elapsed();

    // Warpline puts a NaN with a minus sign first, as `total_cmp` does. NumPy puts every NaN last.
    let leading_nans = values.iter().take_while(|x| x.partial_cmp(x).is_none()).count();
    values.rotate_left(leading_nans);

    save(&values, dtype, output)
        .map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    Ok(format!("sorted {len} values on {} in {time:.1?}", queue.device()))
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
    let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = existing {
        file.as_file().set_permissions(old.permissions())?;
    }
    let options = WriteOptions::new().dtype(dtype).shape(&[values.len() as u64]);
    let mut writer = options.writer(BufWriter::new(file.as_file())).begin_nd()?;
    for (index, chunk) in values.chunks(STEP).enumerate() {
        show_progress("writing", index * STEP, values.len());
        writer.extend(chunk.iter().copied())?;
    }
    writer.finish()?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Replaces the terminal's last line.
fn show_line(text: fmt::Arguments<'_>) {
    if io::stderr().is_terminal() {
        eprint!("\r{:20}\r{text}", "");
    }
}

fn show_progress(task: &str, done: usize, total: usize) {
    show_line(format_args!("{task} {}%", done * 100 / total));
}

/// Shows the events that `sort_host` emits when it works in pieces.
struct SortProgress;

impl tracing::Subscriber for SortProgress {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "warpline::progress"
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if field.name() == "percent" {
                show_line(format_args!("sorting {value:?}%"));
            }
        });
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
