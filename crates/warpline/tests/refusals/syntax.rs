//! What the macros refuse by themselves.

use warpline::c_func;
use warpline::prelude::*;

fn parameters() {
    func!(|x| x);
    func!(|x: &u32| *x);
    func!(async |x: u32| x);
}

fn expressions() {
    func!(|x: u32| "text");
    func!(|x: u32| (|y: u32| y)(x));
    func!(|mut x: u32| step(&mut x));
    func!(|x: u32| 0..x);
    func!(|x: u32| x?);
    func!(|x: u32| unsafe { x });
    func!(|x: u32| async { x });
    func!(|x: u32| Some(x));
    func!(|x: [u32; 4]| x[1..3]);
    func!(|x: u32| println!("{x}"));
    func!(|x: u32| <u32>::max(x, 1));
    func!(|x: u8| x as bool);
    func!(|x: u64| (x as u128 * 3) as u64);
}

fn methods() {
    func!(|x: f32| x.partial_cmp(&x));
    func!(|x: u32| x.clone());
    func!(|x: [u32; 4]| x.iter());
    func!(|x: [u32; 4]| x.contains(&1));
    func!(|x: [u32; 4]| x.get(1));
    func!(|x: u32| x.try_into());
    func!(|x: [f32; 3]| x.dot(x));
    func!(|x: u32| x.checked_add(1));
    func!(|x: u32| x.to_string());
    func!(|x: u32| x.into::<u64>());
    func!(|x: u32| x.cmp(&1).then_with(next));
}

fn statements() {
    func!(|x: u32| { fn inner() {} x });
    func!(|x: u32| { #[cfg(unix)] let y = 1; x });
    func!(|mut x: u32| { #[cfg(unix)] { x += 1; } x });
    func!(|x: u32| { let (a, b); x });
    func!(|x: u32| { let 1 = x else { return 0 }; x });
    func!(|x: u32| if x > 0 && let 1 = x { 1 } else { 0 });
    func!(|x: u32| while let 1 = x && x > 0 {});
    func!(|x: u32| { break; });
    func!(|x: u32| for i in 0.. {});
    func!(|x: [u32; 4]| for i in x.iter().enumerate() {});
    func!(|x: u32| { total += x; });
    func!(|i: usize| { table[i] = 1; });
    func!(|x: u32| { LIMIT = x; });
}

fn patterns() {
    func!(|x: u32| { let ref y = x; x });
    func!(|x: [u32; 4]| { let [first, rest @ ..] = x; first });
    func!(|x: (u32, u32)| match x { (0, y) | (y, 0) => y, _ => 0 });
    func!(|x: u32| match x { pattern!() => 0 });
}

#[device_fn]
const fn constant() {}

#[device_fn]
extern "C" fn foreign() {}

#[device_fn]
fn in_place(x: &mut u32) {}

#[device_fn]
fn by_reference(x: &u32) {}

#[device_fn]
fn recursive(x: u32) -> u32 {
    recursive(x)
}

#[device_fn]
fn captures(x: u32) -> u32 {
    x + outside
}

struct Owner;

impl Owner {
    #[device_fn]
    fn method(self) {}
}

#[derive(Clone, Copy, Element)]
enum Choice {
    Only,
}

#[derive(Clone, Copy, Element)]
struct Empty;

#[derive(Clone, Copy, Element)]
#[repr(C, packed)]
struct Packed(u8, u32);

fn c_text() {
    c_func!(|x: u32| x, "return x;");
    c_func!(|(a, b): (u32, u32)| -> u32 { a }, "return a;");
}

fn main() {}
