//! `warpline build`: compiles a kernel file, and reports as rustc does.

mod cuda;
mod opencl;
mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A CUDA C++ (.cu) or OpenCL C (.cl) file
    file: PathBuf,
    /// For .cu: the architecture, as sm_90, 9.0 or sm_90a. It then needs no GPU [default: the first GPU's]
    #[arg(long, conflicts_with = "device")]
    arch: Option<String>,
    /// For .cl: the OpenCL device's number, or part of its name [default: the first GPU, or else the first device]
    #[arg(long)]
    device: Option<String>,
    /// Look for headers in this folder, after the file's own
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Further options for the compiler
    #[arg(last = true)]
    options: Vec<String>,
}

/// What either compiler is given.
struct Input {
    name: String,
    text: String,
    options: Vec<String>,
}

pub fn run(args: Args) -> Outcome {
    let name = args.file.to_string_lossy().into_owned();
    let extension = args.file.extension().unwrap_or_default().to_ascii_lowercase();
    let (build, target): (fn(&Input, Option<&str>) -> Outcome<_>, _) = match extension.to_str() {
        Some("cu") if args.device.is_none() => (cuda::build, args.arch),
        Some("cl") if args.arch.is_none() => (opencl::build, args.device),
        Some("cu" | "cl") => {
            return Err("--arch is for .cu files, and --device for .cl files".into());
        }
        _ => return Err(format!("{name} must end in .cu (CUDA C++) or .cl (OpenCL C)").into()),
    };
    let text = read(&args.file).map_err(|error| format!("cannot read {name}: {error}"))?;
    let folder = args.file.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folders = [folder.unwrap_or(Path::new(".")).to_string_lossy().into_owned()];
    let includes = folders.iter().chain(&args.include).map(|folder| format!("-I{folder}"));
    let defines = args.define.iter().map(|definition| format!("-D{definition}"));
    let options = includes.chain(defines).chain(args.options).collect();

    let input = Input { name, text, options };
    let report = build(&input, target.as_deref())?;
    report.print(&input.name)?;
    Ok(if report.kernels.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A source file's text, with the lines that the compiler and the report both count.
fn read(path: &Path) -> std::io::Result<String> {
    let bytes = std::fs::read(path)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}
