//! The methods of complex numbers.

use num_complex::Complex;
use warpline_macros::builtin;

use crate::{Element, Float};

#[builtin]
impl<T: Element> ComplexMethods for Complex<T> {
    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }

    fn conj(self) -> Complex<T>
    where
        T: Float,
    {
        Complex { re: self.re, im: -self.im }
    }

    fn norm_sqr(self) -> T
    where
        T: Float,
    {
        self.re * self.re + self.im * self.im
    }

    fn norm(self) -> T
    where
        T: Float,
    {
        self.re.hypot(self.im)
    }

    fn arg(self) -> T
    where
        T: Float,
    {
        self.im.atan2(self.re)
    }

    fn scale(self, factor: T) -> Complex<T>
    where
        T: Float,
    {
        Complex { re: self.re * factor, im: self.im * factor }
    }

    fn unscale(self, divisor: T) -> Complex<T>
    where
        T: Float,
    {
        Complex { re: self.re / divisor, im: self.im / divisor }
    }
}
