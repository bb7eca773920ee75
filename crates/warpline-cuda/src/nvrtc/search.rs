//! Where NVRTC is looked for.

use std::env;
use std::path::{Path, PathBuf};

const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else if cfg!(target_os = "macos") {
    &["libnvrtc.dylib"]
} else {
    &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"]
};

const LIBRARY_FOLDERS: &[&str] =
    if cfg!(windows) { &["bin/x64", "bin"] } else { &["lib64", "lib"] };

fn toolkits() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(env::var_os);
    let usual = cfg!(unix).then(|| "/usr/local/cuda".into());
    named.filter(|path| !path.is_empty()).chain(usual).map(PathBuf::from)
}

/// The folder of an installed CUDA toolkit: the first that exists of `CUDA_PATH`, `CUDA_HOME`
/// and `/usr/local/cuda`. Kernels that need its headers find them in `include` below it.
pub fn toolkit_root() -> Option<PathBuf> {
    toolkits().find(|root| root.is_dir())
}

/// The bare names, which the system resolves, and then their paths in each known toolkit.
pub(super) fn candidates() -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::new()];
    for toolkit in toolkits() {
        for folder in LIBRARY_FOLDERS.iter().map(|folder| toolkit.join(folder)) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    folders.iter().flat_map(|folder| NAMES.iter().map(|name| folder.join(name))).collect()
}

/// Opens the builtins libraries beside `library`. NVRTC asks for its own by bare name, which
/// finds one in an unlisted folder only if it is already open.
pub(super) fn open_builtins(library: &Path) {
    let Some(Ok(siblings)) = library.parent().map(Path::read_dir) else { return };
    let is_alt = |name: &str| name.contains(".alt.");
    let wants_alt = library.file_name().is_some_and(|name| is_alt(&name.to_string_lossy()));
    for sibling in siblings.flatten() {
        let name = sibling.file_name().to_string_lossy().into_owned();
        if name.contains("nvrtc-builtins") && is_alt(&name) == wants_alt {
            // If the right one does not open, compiling says so.
            let _ = crate::driver::open(sibling.path().as_os_str());
        }
    }
}
