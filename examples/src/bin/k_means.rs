//! Repaints a picture in eight colours, found by k-means: `k_means [IN.png [OUT.png]]`.

use anyhow::{Context, Result, ensure};
use image::{ImageFormat, ImageReader, Rgba, RgbaImage};
use warpline::prelude::*;

const COLOURS: usize = 8;
const ROUNDS: usize = 10;

/// Red, green, blue and opacity. Opacity is kept, and invisible pixels have no vote.
type Pixel = [u8; 4];
type Palette = [Pixel; COLOURS];

#[device_fn]
fn nearest(pixel: Pixel, palette: Palette) -> usize {
    let (mut best, mut least) = (0, u32::MAX);
    for index in 0..COLOURS {
        let mut distance = 0;
        for channel in 0..3 {
            distance += (pixel[channel].abs_diff(palette[index][channel]) as u32).pow(2);
        }
        if distance < least {
            best = index;
            least = distance;
        }
    }
    best
}

#[device_fn]
fn repaint(pixel: Pixel, palette: Palette) -> Pixel {
    let [red, green, blue, _] = palette[nearest(pixel, palette)];
    [red, green, blue, pixel[3]]
}

fn main() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    let mut picture = match args.next() {
        Some(path) => open(path.as_ref())
            .with_context(|| format!("cannot read {} as a PNG", path.display()))?,
        None => RgbaImage::from_fn(256, 160, sunset),
    };
    let output = args.next().unwrap_or("k_means.png".into());
    let (host_pixels, _) = picture.as_chunks_mut::<4>();
    let first = spread_colours(host_pixels).context("the picture has no visible pixel")?;

    let queue = Queue::global()?;
    let mut pixels = queue.upload(host_pixels)?;
    let mut palette = first;
    for _ in 0..ROUNDS {
        let labels = pixels.iter().map(func!(|p: Pixel| nearest(p, palette) as u8)).collect()?;
        for (index, colour) in palette.iter_mut().enumerate() {
            let sums = (pixels.iter().zip(labels.iter()))
                .filter(func!(|(p, label): (Pixel, u8)| label as usize == index && p[3] > 0))
                .map(func!(|(p, _): (Pixel, u8)| [p[0] as u64, p[1] as u64, p[2] as u64, 1]))
                .sum()?;
            move_to_mean(colour, sums);
        }
    }
    ensure!(palette == palette_by_std(host_pixels, first), "the palette differs from plain Rust's");

    pixels.map_in_place(func!(|p: Pixel| repaint(p, palette)))?;
    let by_std = Vec::from_iter(host_pixels.iter().map(|&pixel| repaint(pixel, palette)));
    pixels.copy_to_host(host_pixels)?;
    ensure!(host_pixels == by_std, "the picture differs from plain Rust's");

    let name = output.display();
    picture
        .save_with_format(&output, ImageFormat::Png)
        .with_context(|| format!("cannot write {name}"))?;
    let colours = palette.map(|[red, green, blue, _]| format!("#{red:02x}{green:02x}{blue:02x}"));
    println!("wrote {name} on {}, in {}", queue.device(), colours.join(" "));
    Ok(())
}

fn open(path: &std::path::Path) -> Result<RgbaImage> {
    Ok(ImageReader::open(path)?.with_guessed_format()?.decode()?.into_rgba8())
}

/// A first palette, from evenly spaced places among the distinct colours.
fn spread_colours(pixels: &[Pixel]) -> Option<Palette> {
    let mut visible: Vec<_> = pixels.iter().filter(|p| p[3] > 0).collect();
    visible.sort_unstable();
    visible.dedup();
    let place = |index| (2 * index + 1) * visible.len() / (2 * COLOURS);
    (!visible.is_empty()).then(|| std::array::from_fn(|index| *visible[place(index)]))
}

fn move_to_mean(colour: &mut Pixel, [sums @ .., count]: [u64; 4]) {
    if count > 0 {
        colour[..3].copy_from_slice(&sums.map(|sum| ((sum + count / 2) / count) as u8));
    }
}

fn palette_by_std(pixels: &[Pixel], mut palette: Palette) -> Palette {
    for _ in 0..ROUNDS {
        let mut sums = [[0; 4]; COLOURS];
        for &pixel in pixels.iter().filter(|pixel| pixel[3] > 0) {
            let terms = [pixel[0], pixel[1], pixel[2], 1];
            for (sum, term) in sums[nearest(pixel, palette)].iter_mut().zip(terms) {
                *sum += u64::from(term);
            }
        }
        palette.iter_mut().zip(sums).for_each(|(colour, sums)| move_to_mean(colour, sums));
    }
    palette
}

fn sunset(x: u32, y: u32) -> Rgba<u8> {
    let (x, y) = (x as f32, y as f32);
    let glow = 255.0 * (-(x - 170.0).hypot(y - 80.0) / 45.0).exp();
    let colour = match y > 115.0 + 12.0 * (x / 25.0).sin() {
        true => [20.0, 220.0 - y, 40.0, 255.0],
        false => [60.0 + y + glow, 50.0 + 1.5 * glow, 160.0 - y, 255.0],
    };
    Rgba(colour.map(|channel| channel as u8))
}
