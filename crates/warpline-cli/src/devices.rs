//! `warpline devices`: what each device says about itself.
//!
//! One tree of facts serves both forms. A query that a driver refuses is null.

use std::io::{self, Write, stdout};
use std::process::ExitCode;

use serde_json::{Map, Value, json};
use warpline_cuda as cuda;
use warpline_opencl::{self as opencl, Scalar};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

type Facts = Map<String, Value>;

pub fn run(args: Args) -> Outcome {
    let (cuda, opencl, host) = (cuda_facts(), opencl_facts(), host_facts()?);
    let out = &mut stdout().lock();
    if args.json {
        writeln!(out, "{:#}", json!({ "cuda": cuda, "opencl": opencl, "host": host }))?;
    } else {
        print(out, "CUDA", &cuda, 0)?;
        print(out, "\nOpenCL", &opencl, 0)?;
        print(out, "\nHost", &host, 0)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn host_facts() -> Outcome<Value> {
    let host = warpline::Device::find("host")?;
    Ok(json!({ "id": host.id(), "name": host.name(), "architecture": std::env::consts::ARCH }))
}

/// A listing's items, or none and the reason.
fn listed<T>(listing: Result<Vec<T>, impl ToString>) -> (Vec<T>, Option<String>) {
    listing.map_or_else(|error| (Vec::new(), Some(error.to_string())), |items| (items, None))
}

fn cuda_facts() -> Value {
    let (devices, error) = listed(cuda::Device::all());
    json!({
        "driver_version": cuda::driver_version().ok().map(|version| version.to_string()),
        "nvrtc_version": cuda::Nvrtc::load().ok().map(|nvrtc| nvrtc.version().to_string()),
        "error": error,
        "devices": devices.iter().map(cuda_device).collect::<Vec<_>>(),
    })
}

fn cuda_device(device: &cuda::Device) -> Facts {
    let mut facts = Facts::new();
    let mut put = |key: &str, value| facts.insert(key.to_owned(), value);
    put("id", json!(format!("cuda:{}", device.ordinal())));
    let p = match device.properties() {
        Ok(properties) => properties,
        Err(error) => {
            put("error", json!(error.to_string()));
            return facts;
        }
    };
    put("name", json!(p.name));
    put("capability", json!(p.capability.to_string()));
    put("uuid", json!(device.uuid().ok().map(|id| format!("{:032x}", u128::from_be_bytes(id)))));
    put("pci", json!(p.pci.to_string()));
    put("compute_mode", json!(format!("{:?}", p.compute_mode)));
    put("max_block", json!([p.max_block.x, p.max_block.y, p.max_block.z]));
    put("max_grid", json!([p.max_grid.x, p.max_grid.y, p.max_grid.z]));
    macro_rules! fields {
        ($suffix:literal: $($field:ident)*) => {
            $(put(concat!(stringify!($field), $suffix), json!(p.$field));)*
        };
    }
    fields!("": multiprocessors warp_size clock_khz max_threads_per_block
        max_threads_per_multiprocessor max_blocks_per_multiprocessor registers_per_block
        registers_per_multiprocessor);
    fields!("_bytes": total_memory l2_cache constant_memory shared_memory_per_block
        shared_memory_per_block_opt_in shared_memory_per_multiprocessor);
    fields!("": memory_clock_khz memory_bus_bits copy_engines integrated ecc kernel_timeout
        concurrent_kernels managed_memory concurrent_managed_access cooperative_launch);
    let attribute =
        |&one: &cuda::Attribute| Some((one.name()?.into(), json!(device.attribute(one).ok()?)));
    put("attributes", Value::Object(cuda::Attribute::ALL.iter().filter_map(attribute).collect()));
    facts
}

fn opencl_facts() -> Value {
    let (platforms, error) = listed(opencl::Platform::all());
    let mut ids = (0..).map(|index| format!("opencl:{index}"));
    let describe = |platform: &opencl::Platform| {
        let (devices, error) = listed(platform.devices());
        json!({
            "name": platform.name().ok(),
            "vendor": platform.vendor().ok(),
            "version": platform.version_text().ok(),
            "profile": platform.profile().ok(),
            "extensions": platform.extensions().ok(),
            "error": error,
            "devices": devices.iter().zip(&mut ids).map(opencl_device).collect::<Vec<_>>(),
        })
    };
    json!({
        "library": opencl::library_name().ok(),
        "error": error,
        "platforms": platforms.iter().map(describe).collect::<Vec<_>>(),
    })
}

fn opencl_device((device, id): (&opencl::Device, String)) -> Facts {
    let mut facts = Facts::from_iter([("id".into(), json!(id))]);
    /// Rows of `key = query`, with a way to show the answer if JSON has none of its own.
    macro_rules! rows {
        ($($key:ident = $query:ident $($show:ident)?,)*) => {
            $(facts.insert(stringify!($key).into(), json!(device.$query().ok()$(.map($show!()))?));)*
        };
    }
    macro_rules! names {
        () => {
            |flags| flags.names().collect::<Vec<_>>()
        };
    }
    macro_rules! code {
        () => {
            |code| format!("{code:?}")
        };
    }
    macro_rules! text {
        () => {
            |value| value.to_string()
        };
    }
    macro_rules! dotted {
        () => {
            |pair| pair.map(|(major, minor)| format!("{major}.{minor}"))
        };
    }
    rows! {
        name = name,
        vendor = vendor,
        vendor_id = vendor_id,
        kind = kind names,
        version = version_text,
        c_version = c_version text,
        driver_version = driver_version,
        profile = profile,
        nvidia_capability = nvidia_compute_capability dotted,
        available = is_available,
        compiler = has_compiler,
        linker = has_linker,
        execution = execution_capabilities names,
        queue_properties = queue_properties names,
        compute_units = compute_units,
        clock_mhz = max_clock_mhz,
        timer_resolution_ns = timer_resolution,
        max_work_group_size = max_work_group_size,
        max_work_item_sizes = max_work_item_sizes,
        max_sub_groups = max_sub_groups,
        max_sub_devices = max_sub_devices,
        max_device_queues = max_device_queues,
        global_memory_bytes = global_memory_size,
        max_allocation_bytes = max_allocation_size,
        local_memory_bytes = local_memory_size,
        local_memory_kind = local_memory_kind code,
        cache_bytes = cache_size,
        cache_line_bytes = cache_line_size,
        cache_kind = cache_kind code,
        unified_memory = has_unified_memory,
        error_correction = has_error_correction,
        shared_virtual_memory = svm_capabilities names,
        address_bits = address_bits,
        little_endian = is_little_endian,
        base_alignment_bits = base_alignment_bits,
        max_constant_args = max_constant_args,
        max_constant_buffer_bytes = max_constant_buffer_size,
        max_parameter_bytes = max_parameter_size,
        printf_buffer_bytes = printf_buffer_size,
        max_pipe_packet_bytes = max_pipe_packet_size,
        images = has_images,
        max_image_2d = max_image_2d_size,
        max_image_3d = max_image_3d_size,
        max_image_layers = max_image_array_size,
        max_read_images = max_read_image_args,
        max_write_images = max_write_image_args,
        max_samplers = max_samplers,
        half = half_fp_config names,
        float = single_fp_config names,
        double = double_fp_config names,
        il_versions = il_versions,
        built_in_kernels = built_in_kernels,
        extensions = extensions,
    }
    use Scalar::{Char, Double, Float, Half, Int, Long, Short};
    for scalar in [Char, Short, Int, Long, Half, Float, Double] {
        let key = format!("vector_width_{scalar:?}").to_lowercase();
        facts.insert(key, json!(device.preferred_vector_width(scalar).ok()));
    }
    facts
}

/// The column where values start.
const COLUMN: usize = 44;

fn print(out: &mut impl Write, title: &str, facts: &Value, indent: usize) -> io::Result<()> {
    writeln!(out, "{:indent$}{title}", "")?;
    let indent = indent + 2;
    for (key, value) in facts.as_object().into_iter().flatten() {
        match (key.strip_suffix('s'), value) {
            // CUDA's long table of attributes is for programs.
            (_, Value::Null | Value::Object(_)) => {}
            (Some(title @ ("platform" | "device")), Value::Array(items)) if !items.is_empty() => {
                items.iter().try_for_each(|item| print(out, title, item, indent))?;
            }
            _ => {
                let (label, text) = match (key.strip_suffix("_bytes"), value.as_u64()) {
                    (Some(label), Some(bytes)) => (label, indicatif::HumanBytes(bytes).to_string()),
                    _ => (key.as_str(), show(value)),
                };
                let (label, width) = (label.replace('_', " "), COLUMN - indent);
                let text = text.replace('\n', &format!("\n{:COLUMN$}", ""));
                writeln!(out, "{:indent$}{label:width$}{text}", "")?;
            }
        }
    }
    Ok(())
}

fn show(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => {
            let words: Vec<_> = items.iter().map(show).collect();
            let is_long = words.iter().map(String::len).sum::<usize>() > 100;
            words.join(if items[0].is_number() {
                " x "
            } else if is_long {
                "\n"
            } else {
                " "
            })
        }
        other => other.to_string(),
    }
}
