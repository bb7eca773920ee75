//! Choosing a device, by text and by default.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use warpline::ErrorKind;
use warpline::prelude::*;

use super::child::play;
use crate::harness::Outcome;

crate::cases![ids_and_names_select, makers_and_types_select: OpenCl, any_text_selects_or_lists, the_default_is_a_gpu_or_the_host];

super::child::scenarios![take_the_default];

fn runner() -> TestRunner {
    let rng_seed = RngSeed::Fixed(1);
    TestRunner::new(Config { rng_seed, failure_persistence: None, ..Config::default() })
}

fn ids_and_names_select(queue: &Queue) -> Outcome {
    let device = queue.device();
    Ok(runner().run(&(any::<u64>(), "[ \t]{0,2}"), |(capitals, space)| {
        let find = |text: &str| {
            let letters = text.chars().zip((0..64).cycle()).map(|(letter, bit)| {
                if capitals >> bit & 1 == 1 { letter.to_ascii_uppercase() } else { letter }
            });
            Device::find(&format!("{space}{}{space}", String::from_iter(letters))).unwrap()
        };
        prop_assert_eq!(&find(device.id()), device);
        prop_assert_eq!(&find(&device.backend().to_string()), device);
        // Two back ends may give one GPU the same name.
        let part = String::from_iter(device.name().to_lowercase().chars().skip(1));
        prop_assert!(find(&part).name().to_lowercase().contains(&part));
        Ok(())
    })?)
}

fn makers_and_types_select(queue: &Queue) -> Outcome {
    let facts = |device: Device| -> Result<_, Box<dyn std::error::Error>> {
        let device = Queue::new(&device)?.opencl_queue().ok_or("not OpenCL's")?.device().clone();
        Ok((device.vendor()?, device.platform()?.name()?, device.kind()?))
    };
    let ours = facts(Device::find(queue.device().id())?)?;
    let first_word = ours.1.split(|c: char| !c.is_alphanumeric()).next().unwrap();
    assert_eq!(facts(Device::find(&format!("opencl:{}", ours.0))?)?.0, ours.0);
    assert_eq!(facts(Device::find(&format!("OpenCL:{first_word}"))?)?.1, ours.1);
    assert_eq!(facts(Device::find(&ours.1)?)?.1, ours.1);
    let kind = if queue.device().is_gpu() { "GPU" } else { "CPU" };
    assert_eq!(facts(Device::find(&format!("opencl:{kind}"))?)?.2, ours.2);
    assert_eq!(Device::find("gpu").is_ok(), Device::all().iter().any(Device::is_gpu));
    for miss in [&format!("opencl:{}", &first_word[1..]), &format!("host:{first_word}"), "cuda:cpu"]
    {
        assert_eq!(Device::find(miss).unwrap_err().kind(), ErrorKind::NoDevice, "{miss}");
    }
    Ok(())
}

/// The texts start as this back end's selectors do, or are anything at all.
fn any_text_selects_or_lists(queue: &Queue) -> Outcome {
    let pattern =
        format!("{}(:|:-?[0-9]{{1,25}}|:?\\PC{{0,3}})|(?s).{{0,8}}", queue.device().backend());
    Ok(runner().run(&proptest::string::string_regex(&pattern)?, |text| {
        let wanted = text.trim().to_lowercase();
        let suits = |device: &Device| {
            [device.id().to_owned(), device.backend().to_string()].contains(&wanted)
                || !wanted.is_empty() && device.name().to_lowercase().contains(&wanted)
        };
        match Device::find(&text) {
            Ok(device) => prop_assert!(suits(&device), "{device}"),
            Err(error) => {
                prop_assert_eq!(error.kind(), ErrorKind::NoDevice);
                for device in Device::all() {
                    prop_assert!(
                        !suits(&device) && error.to_string().contains(&device.to_string())
                    );
                }
            }
        }
        Ok(())
    })?)
}

fn the_default_is_a_gpu_or_the_host(queue: &Queue) -> Outcome {
    let works = |device: &Device| device.is_gpu() && Queue::new(device).is_ok();
    let first = Device::all().into_iter().find(works).map_or(Backend::Host, |gpu| gpu.backend());
    for (selector, expected) in [
        (None, first),
        (Some(" ".as_ref()), first),
        (Some(queue.device().id().as_ref()), queue.device().backend()),
    ] {
        let said = play(queue, "take_the_default", &[("WARPLINE_DEVICE", selector)])?;
        assert_eq!(said.trim(), expected.to_string());
    }
    Ok(())
}

fn take_the_default(_: &Queue) -> Outcome {
    assert_eq!(Queue::global()?, Queue::global()?);
    println!("{}", Queue::global()?.device().backend());
    Ok(())
}
