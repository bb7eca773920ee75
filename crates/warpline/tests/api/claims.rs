//! Each function that is said not to wait is among those whose waits the conformance suite counts.

use std::fs;
use std::path::Path;

/// The public functions at or below `path` whose documentation says that they do not wait.
fn claimed(path: &Path) -> Vec<String> {
    if path.ends_with("backend") {
        return vec![];
    }
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|entry| claimed(&entry.unwrap().path())).collect();
    }
    let (mut names, mut docs) = (Vec::new(), String::new());
    for line in fs::read_to_string(path).unwrap().lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("///") {
            docs += &text.to_lowercase();
        } else if !line.starts_with("#[") {
            let name = line.strip_prefix("pub fn ").or(line.strip_prefix("fn "));
            let name = name.and_then(|rest| rest.split(['(', '<']).next());
            names.extend(name.filter(|_| docs.contains("does not wait")).map(String::from));
            docs.clear();
        }
    }
    names
}

#[test]
fn every_claim_is_tried() {
    let tried = include_str!("../conformance/programs/waits.rs");
    let words = Vec::from_iter(tried.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut names = claimed(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(names.len() > 40, "{names:?}");
    names.retain(|name| !words.contains(&name.as_str()));
    assert!(names.is_empty(), "add these to the claims in programs/waits.rs: {names:?}");
}
