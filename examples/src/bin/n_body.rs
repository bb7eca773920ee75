//! One step of bodies that all attract each other.

use anyhow::{Result, ensure};
use warpline::math::dot;
use warpline::prelude::*;
use warpline_examples::noise;

const BODIES: usize = 1000;
const SECONDS: f32 = 0.01;
/// Added to each squared distance, so that close pairs, and a body and itself, stay finite.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, Element)]
struct Body {
    position: [f32; 3],
    velocity: [f32; 3],
    mass: f32,
}

fn step(bodies: &DeviceSlice<Body>) -> warpline::Result<DeviceVec<Body>> {
    let advance = func!(|body: Body| {
        let mut velocity = body.velocity;
        for other in bodies {
            let offset = other.position - body.position;
            let squared = dot(offset, offset) + SOFTENING;
            velocity += offset * [SECONDS * other.mass / (squared * squared.sqrt()); 3];
        }
        Body { position: body.position + velocity * [SECONDS; 3], velocity, mass: body.mass }
    });
    bodies.iter().map(advance).collect()
}

fn main() -> Result<()> {
    let before = Vec::from_iter((0..BODIES).map(|body| {
        let [x, y, z, mass] = [0, 1, 2, 3].map(|i| noise(4 * body + i, 2000) as f32 / 1000.0 - 1.0);
        Body { position: [x, y, z], velocity: [-y, x, 0.0], mass: 1.5 + mass }
    }));
    let queue = Queue::global()?;
    let after = step(&queue.upload(&before)?)?.to_vec()?;

    for (old, new) in before.iter().zip(&after) {
        let mut velocity = old.velocity.map(f64::from);
        for other in &before {
            let offset = [0, 1, 2].map(|axis| f64::from(other.position[axis] - old.position[axis]));
            let squared = offset.iter().map(|x| x * x).sum::<f64>() + f64::from(SOFTENING);
            let pull = f64::from(SECONDS * other.mass) / squared.powf(1.5);
            velocity = [0, 1, 2].map(|axis| velocity[axis] + pull * offset[axis]);
        }
        for (axis, speed) in velocity.map(|speed| speed as f32).into_iter().enumerate() {
            let place = old.position[axis] + speed * SECONDS;
            let error = (new.velocity[axis] - speed).abs() + (new.position[axis] - place).abs();
            ensure!(error < 1e-3, "a body is {error} from where plain Rust puts it");
        }
    }
    let (from, to) = (before[0].position, after[0].position);
    println!("{BODIES} bodies on {}: the first went from {from:.3?} to {to:.3?}", queue.device());
    Ok(())
}
