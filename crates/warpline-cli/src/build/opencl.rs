//! Builds a .cl file with a device's own compiler.

use warpline_opencl::{Context, Device, DeviceKind, Program, Source};

use super::Input;
use super::report::{Report, messages};
use crate::Outcome;

pub fn build(input: &Input, device: Option<&str>) -> Outcome<Report> {
    let device = choose(device)?;
    let (target, context) = (device.name()?, Context::new(&device)?);
    match Source::new(&input.text).name(&input.name).options(&input.options).build(&context) {
        Ok(program) => {
            let messages = messages!(warpline_opencl, program.log(&device)?.diagnostics());
            Ok(Report {
                target,
                messages,
                log: String::new(),
                kernels: Some(kernels(&program, &device)?),
            })
        }
        Err(error) => {
            let Some(failure) = error.build_failure() else { return Err(error.into()) };
            let messages = messages!(warpline_opencl, failure.diagnostics());
            Ok(Report { target, messages, log: error.to_string(), kernels: None })
        }
    }
}

fn choose(wanted: Option<&str>) -> Outcome<Device> {
    let devices = Device::all()?;
    let names = devices.iter().map(Device::name).collect::<Result<Vec<_>, _>>()?;
    let is_gpu = |device: &Device| device.kind().is_ok_and(|kind| kind.contains(DeviceKind::GPU));
    let index = match wanted.map(str::to_lowercase) {
        None => devices.iter().position(is_gpu).or(Some(0)),
        Some(wanted) => match wanted.trim_start_matches("opencl:").parse() {
            Ok(index) if index < devices.len() || wanted.len() < 3 => Some(index),
            _ => names.iter().position(|name| name.to_lowercase().contains(&wanted)),
        },
    };
    let missing = || format!("no such OpenCL device; from number 0, there are {names:?}").into();
    index.and_then(|index| devices.get(index).cloned()).ok_or_else(missing)
}

fn kernels(program: &Program, device: &Device) -> Outcome<Vec<[String; 5]>> {
    let heading = ["kernel", "largest group", "best multiple", "local bytes", "private bytes"];
    let mut table = vec![heading.map(Into::into)];
    for name in program.kernel_names()? {
        let info = program.kernel(&name)?.work_group_info(device)?;
        let [largest, multiple] = [info.max_size, info.preferred_multiple].map(|n| n.to_string());
        table.push([
            name,
            largest,
            multiple,
            info.local_memory.to_string(),
            info.private_memory.to_string(),
        ]);
    }
    table[1..].sort();
    Ok(table)
}
