//! Hand-written C that includes a header is not served from the disk cache.

use std::fs;

use warpline::c_func;
use warpline::prelude::*;

use super::child::play;
use crate::harness::Outcome;

crate::cases![a_changed_header_is_rebuilt: Kernels];

super::child::scenarios![text_with_a_header];

/// The text cannot hold a temporary folder's name, so it goes through Linux's link to the current one.
fn text_with_a_header(queue: &Queue) -> Outcome {
    std::env::set_current_dir(std::env::var("HEADER_FOLDER")?)?;
    // SAFETY: the header defines a number.
    let add = unsafe {
        c_func!(|x: u32| -> u32 { x }, "#include \"/proc/self/cwd/step.h\"\nreturn x + STEP;")
    };
    println!("{:?}", queue.upload(&[10u32])?.iter().map(add).collect()?.to_vec()?);
    Ok(())
}

fn a_changed_header_is_rebuilt(queue: &Queue) -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = Some(folder.path().as_os_str());
    let variables = [
        ("WARPLINE_CACHE_DIR", path),
        ("HEADER_FOLDER", path),
        ("CUDA_CACHE_DISABLE", Some("1".as_ref())),
        ("WARPLINE_TEST_CUDA_SOURCES", None),
    ];
    for step in [1, 2] {
        fs::write(folder.path().join("step.h"), format!("#define STEP {step}\n"))?;
        let said = play(queue, "text_with_a_header", &variables)?;
        assert!(said.contains(&format!("[{}]", 10 + step)), "{said}");
    }
    Ok(())
}
