//! `warpline explain`: the meaning of a status, with no driver.

use std::io::{Write, stdout};
use std::process::ExitCode;

use warpline_cuda::{NvrtcStatus, RuntimeStatus, Status};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A number such as 700 or -11, or a name in any letter case, with or without its prefix
    #[arg(allow_negative_numbers = true)]
    code: String,
}

pub fn run(args: Args) -> Outcome {
    let query = args.code.trim();
    // The libraries reuse each other's numbers, so every one of them is asked.
    macro_rules! look_up {
        ($library:literal, $type:ty, $survives:expr) => {{
            let status = query.parse().map(<$type>::from_code).ok().or(<$type>::from_name(query));
            status.and_then(|status| {
                let (name, code, meaning) = (status.name()?, status.code(), status.description());
                let after =
                    if $survives(status) { "" } else { "\n  The context does not survive it." };
                Some(format!("{name} ({code}), from {}\n  {meaning}{after}\n", $library))
            })
        }};
    }
    let entries = [
        look_up!("the CUDA driver", Status, Status::context_survives),
        look_up!("the CUDA runtime", RuntimeStatus, RuntimeStatus::context_survives),
        look_up!("NVRTC", NvrtcStatus, |_| true),
        look_up!("OpenCL", warpline_opencl::Status, warpline_opencl::Status::context_survives),
    ];
    let entries: Vec<_> = entries.into_iter().flatten().collect();
    if entries.is_empty() {
        return Err(format!("{query:?} is not a known status of CUDA, NVRTC or OpenCL").into());
    }
    write!(stdout(), "{}", entries.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
