//! The methods of complex numbers.

use num_complex::Complex;

use crate::{Element, Float, device_fn};

#[device_fn]
pub fn complex<T: Element>(re: T, im: T) -> Complex<T> {
    Complex { re, im }
}

#[device_fn]
pub fn conj<T: Float>(z: Complex<T>) -> Complex<T> {
    Complex { re: z.re, im: -z.im }
}

#[device_fn]
pub fn norm_sqr<T: Float>(z: Complex<T>) -> T {
    z.re * z.re + z.im * z.im
}

#[device_fn]
pub fn norm<T: Float>(z: Complex<T>) -> T {
    z.re.hypot(z.im)
}

#[device_fn]
pub fn arg<T: Float>(z: Complex<T>) -> T {
    z.im.atan2(z.re)
}

#[device_fn]
pub fn scale<T: Float>(z: Complex<T>, factor: T) -> Complex<T> {
    Complex { re: z.re * factor, im: z.im * factor }
}

#[device_fn]
pub fn unscale<T: Float>(z: Complex<T>, divisor: T) -> Complex<T> {
    Complex { re: z.re / divisor, im: z.im / divisor }
}
