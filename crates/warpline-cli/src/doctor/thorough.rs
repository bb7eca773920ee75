//! `warpline doctor --thorough`: every primitive on one device, as a report for a bug tracker.

use std::env;
use std::io::{Write, stdout};
use std::process::{Command, ExitCode};
use std::time::Duration;

use warpline::{Device, ErrorKind, Queue};

use super::checks::{CHECKS, Check};
use super::{Args, Backend, Health, say, supervise};
use crate::Outcome;

/// For one check, with its compilations.
const PATIENCE: Duration = Duration::from_secs(600);

/// Neither is a multiple of any tile.
const GPU_LEN: usize = 20_000_003;
const CPU_LEN: usize = 1_000_003;

/// Each part of the report has its own process, so that a crash or a hang loses only that part.
pub fn run(args: &Args) -> Outcome {
    let part = |check: Option<&str>| {
        let mut command = Command::new(env::current_exe()?);
        command
            .args(["doctor", "--thorough", "--in-process"])
            .args(args.backend.map(Backend::name));
        command.args(args.length.map(|length| format!("--length={length}")));
        command.args(check.map(|check| format!("--check={check}")));
        let health = supervise(&mut command, PATIENCE)?;
        let health = health.unwrap_or_else(|why| failed(check.unwrap_or("device"), &why));
        Outcome::Ok(health == Health::Works)
    };
    let (version, system) = (env!("CARGO_PKG_VERSION"), env::consts::OS);
    writeln!(stdout(), "warpline {version} on {system} {}", env::consts::ARCH)?;
    if !part(None)? {
        return Ok(ExitCode::FAILURE);
    }
    writeln!(stdout(), "checks against plain Rust")?;
    let verdicts = chosen(args).map(|(name, _)| part(Some(name))).collect::<Outcome<Vec<_>>>()?;
    let passed = verdicts.iter().filter(|&&passed| passed).count();
    writeln!(stdout(), "{passed} of {} checks passed", verdicts.len())?;
    Ok(if passed == verdicts.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn chosen(args: &Args) -> impl Iterator<Item = &Check> {
    CHECKS
        .iter()
        .filter(|(name, _)| args.checks.is_empty() || args.checks.iter().any(|x| x == name))
}

/// Runs the one check that is named, or else describes the device.
pub fn run_part(args: &Args) -> Health {
    let device = args.backend.map_or_else(Device::best, |backend| Device::find(&backend.name()));
    let queue = match device.and_then(|device| Queue::new(&device)) {
        Ok(queue) => queue,
        Err(error) => return failed("device", &error.to_string()),
    };
    let usual = if queue.device().is_gpu() { GPU_LEN } else { CPU_LEN };
    let longest = args.length.map_or(usual, |length| length as usize);
    let lengths = [longest / 9973 + 1, longest / 97 + 1, longest];
    let Some((name, check)) = chosen(args).next().filter(|_| !args.checks.is_empty()) else {
        say("device", queue.device());
        for (label, text) in queue.description() {
            say(label, without_paths(&text));
        }
        say("lengths", lengths.map(|len| len.to_string()).join(", "));
        return Health::Works;
    };
    for len in lengths {
        if let Err(error) = check(&queue, len) {
            let kind = error.downcast_ref().map(warpline::Error::kind);
            let hint =
                if kind == Some(ErrorKind::OutOfMemory) { " (try a lower --length)" } else { "" };
            return failed(name, &format!("at length {len}{hint}: {error}"));
        }
    }
    say(name, "passed");
    Health::Works
}

fn failed(label: &str, why: &str) -> Health {
    // A compiler's log can be long.
    let lines = Vec::from_iter(why.lines().take(20));
    say(label, format_args!("FAILED {}", without_paths(&lines.join("\n"))));
    Health::Broken
}

/// A path may hold its owner's name. It may also hold spaces, so all goes from a line's first word with a
/// slash to its last.
fn without_paths(text: &str) -> String {
    let scrub = |line: &str| {
        let mut words = Vec::from_iter(line.split(' '));
        let is_path = |word: &&str| word.contains(['/', '\\']);
        if let Some((first, last)) =
            words.iter().position(is_path).zip(words.iter().rposition(is_path))
        {
            words.splice(first..=last, ["<path>"]);
        }
        words.join(" ")
    };
    Vec::from_iter(text.lines().map(scrub)).join("\n")
}
