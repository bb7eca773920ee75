//! Images and samplers.

use warpline_opencl::ErrorKind::{InvalidInput, OutOfBounds, OutOfMemory, Unsupported};
use warpline_opencl::*;

use crate::{assert_fails, kernel};

cases! {
    every_shape_matches_a_serial_copy if Device::has_images,
    a_pitched_vector_backs_an_image if Device::has_images,
    samplers_filter_and_repeat if Device::has_images,
    bad_images_are_refused if Device::has_images,
}

type Pixel = [u8; 4];

const BYTES: ImageFormat = ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNSIGNED_INT8);

fn pixels(count: usize) -> Vec<Pixel> {
    (0..count).map(|i| [i as u8, 1, 2, 3]).collect()
}

fn every_shape_matches_a_serial_copy(queue: &Queue) -> Result<()> {
    for shape in
        [Shape::Line(5), Shape::Plane(5, 4), Shape::Volume(5, 4, 3), Shape::Layers(5, 4, 3)]
    {
        let [width, height, depth] = shape.size();
        let all = pixels(width * height * depth);
        // All but the first column, row and slice.
        let region = Region::new(
            shape.size().map(|side| usize::from(side > 1)),
            shape.size().map(|side| 1.max(side - 1)),
        );
        let inside = |i: &usize| {
            [i % width, i / width % height, i / width / height]
                .iter()
                .zip(region.origin)
                .all(|(at, first)| *at >= first)
        };
        let masked = |value: &dyn Fn(usize) -> Pixel| -> Vec<_> {
            (0..all.len()).map(|i| if inside(&i) { value(i) } else { [0; 4] }).collect()
        };
        let (expected, part): (_, Vec<_>) =
            (masked(&|i| all[i]), (0..all.len()).filter(inside).map(|i| all[i]).collect());
        let layout = Layout::rows(width).slices(width * height).at(region.origin);
        let blank = || Image::<Pixel>::zeros(queue.context(), BYTES, shape);

        let source =
            queue.duplicate_image(&Image::from_slice(queue.context(), BYTES, shape, &all)?)?;
        let adopted = unsafe { Image::<Pixel>::from_raw(source.as_raw()) }?;
        assert_eq!(
            (adopted.shape(), adopted.format(), adopted.memory().kind()?),
            (shape, BYTES, shape.kind())
        );
        let mut host = vec![[0; 4]; all.len()];
        queue.read_image((&source, region), (&mut host, layout))?;
        assert_eq!(host, expected, "{shape:?}");

        let (mut written, mut copied, mut staged, mut painted) =
            (blank()?, blank()?, blank()?, blank()?);
        let mut buffer = Buffer::zeros(queue, 1 + part.len())?;
        queue.write_image((&mut written, region), (&all, layout))?;
        queue.copy_image((&source, region), (&mut copied, region.origin))?;
        queue.copy_image_to_buffer((&source, region), (&mut buffer, 1))?;
        queue.copy_buffer_to_image((&buffer, 1), (&mut staged, region))?;
        queue.fill_image(&mut painted, region, Color::Uint([9, 8, 7, 6]))?;
        assert_eq!(queue.to_vec(&buffer)?[1..], part, "{shape:?}");
        for image in [&written, &copied, &staged] {
            assert_eq!(queue.image_to_vec(image)?, expected, "{shape:?}");
        }
        assert_eq!(queue.image_to_vec(&painted)?, masked(&|_| [9, 8, 7, 6]), "{shape:?}");

        let gate = UserEvent::new(queue.context())?;
        let pending = queue.after([gate.event()]).map_image_async(&mut painted, region)?;
        let is_early = pending.event().is_complete();
        gate.complete()?;
        assert!(!is_early?);
        let mut mapping = pending.wait()?;
        for (index, row) in part.chunks(region.size[0]).enumerate() {
            let (y, z) = (index % region.size[1], index / region.size[1]);
            assert_eq!(mapping.row(y, z).unwrap()[0], [9, 8, 7, 6]);
            mapping.row_mut(y, z).unwrap().copy_from_slice(row);
        }
        assert!(mapping.row(region.size[1], 0).or(mapping.row(0, region.size[2])).is_none());
        mapping.unmap()?;
        assert_eq!(queue.image_to_vec(&painted)?, expected, "{shape:?}");
    }
    Ok(())
}

fn a_pitched_vector_backs_an_image(queue: &Queue) -> Result<()> {
    let make = |shape, len, layout| {
        Image::from_vec(queue.context(), BYTES, shape, (pixels(len), layout), MemFlags::NONE)
    };
    let reds = |image: Image<Pixel>| {
        queue.image_to_vec(&image).map(|all| all.iter().map(|p| p[0]).collect::<Vec<_>>())
    };
    assert_eq!(reds(make(Shape::Plane(2, 2), 16, Layout::rows(8))?)?, [0, 1, 8, 9]);
    let volume = make(Shape::Volume(2, 2, 2), 48, Layout::rows(8).slices(24))?;
    assert_eq!(reds(volume)?, [0, 1, 8, 9, 24, 25, 32, 33]);
    assert_fails(make(Shape::Plane(2, 2), 10, Layout::rows(8)), OutOfBounds, "not within 10");
    Ok(())
}

fn samplers_filter_and_repeat(queue: &Queue) -> Result<()> {
    let source =
        "kernel void k(read_only image2d_t image, sampler_t how, float x, global float *out) {
        out[0] = read_imagef(image, how, (float2)(x, 0.5f)).x;
    }";
    let (context, floats) =
        (queue.context(), ImageFormat::new(ChannelOrder::RGBA, ChannelType::FLOAT));
    let image = Image::from_slice(context, floats, Shape::Plane(2, 1), &[[2.0f32; 4], [6.0; 4]])?;
    let (mut k, out) = (kernel(queue, source, &[])?, Buffer::<f32>::zeros(queue, 1)?);
    let repeat = Sampler::normalized(context, Addressing::REPEAT, Filter::NEAREST)?;
    let same = unsafe { Sampler::from_raw(repeat.as_raw()) }?;
    assert_eq!(
        (same.is_normalized()?, same.addressing()?, same.filter()?),
        (true, Addressing::REPEAT, Filter::NEAREST)
    );
    for (sampler, x, expected) in [
        (Sampler::new(context, Addressing::CLAMP_TO_EDGE, Filter::LINEAR)?, 1.0f32, 4.0),
        (Sampler::new(context, Addressing::CLAMP_TO_EDGE, Filter::NEAREST)?, 9.0, 6.0),
        (Sampler::new(context, Addressing::CLAMP, Filter::NEAREST)?, 9.0, 0.0),
        (repeat, 1.25, 2.0),
    ] {
        unsafe { queue.launch(&mut k, Grid::new([1]), &[&image, &sampler, &x, &out]) }?;
        assert_eq!(queue.to_vec(&out)?, [expected]);
    }
    Ok(())
}

fn bad_images_are_refused(queue: &Queue) -> Result<()> {
    let (context, plane) = (queue.context(), Shape::Plane(2, 2));
    assert!(ImageFormat::supported(context, plane.kind(), MemFlags::READ_ONLY)?.contains(&BYTES));
    let impossible = ImageFormat::new(ChannelOrder::RGB, ChannelType::FLOAT);
    assert_fails(Image::<[f32; 3]>::zeros(context, impossible, plane), Unsupported, "RGB");
    assert_fails(
        Image::from_slice(context, BYTES, plane, &[0u8; 4]),
        InvalidInput,
        "has 4 bytes, but u8 has 1",
    );
    assert_fails(Image::from_slice(context, BYTES, plane, &pixels(3)), InvalidInput, "3 pixels");
    assert_fails(Image::<Pixel>::zeros(context, BYTES, Shape::Plane(0, 2)), InvalidInput, "empty");
    assert_fails(
        Image::<Pixel>::zeros(context, BYTES, Shape::Plane(usize::MAX, 2)),
        OutOfMemory,
        "largest",
    );

    let mut image = Image::<Pixel>::zeros(context, BYTES, plane)?;
    let (whole, outside) = (image.region(), Region::new([1, 0, 0], [2, 1, 1]));
    assert_fails(queue.map_image(&mut image, outside), OutOfBounds, "not within");
    assert_fails(
        queue.read_image((&image, whole), (&mut pixels(3), Layout::PACKED)),
        OutOfBounds,
        "not fit",
    );
    assert_fails(
        queue.fill_image(&mut image, whole, Color::Float([0.5; 4])),
        InvalidInput,
        "UNSIGNED_INT8",
    );
    assert_fails(unsafe { Buffer::<u8>::from_raw(image.as_raw()) }, InvalidInput, "not a buffer");
    Ok(())
}
