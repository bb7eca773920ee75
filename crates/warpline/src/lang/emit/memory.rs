//! Variables, composite values, indexing and atomics.

use std::fmt::Display;

use crate::element::{Layout, Scalar};
use crate::lang::tracer::{Node, Tracer};

const WIDE_ATOMICS: &str = "#ifndef __CUDACC__
#if !defined(cl_khr_int64_base_atomics) || !defined(cl_khr_int64_extended_atomics)
#error \"this device has no 64-bit atomics: use 32-bit integers or another device\"
#endif
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif";

const FLOAT_ADD: &str = "#ifdef __CUDACC__
#define rs_atomic_add_f32(cell, x) atomicAdd(cell, x)
#else
INLINE f32 rs_atomic_add_f32(GLOBAL f32* cell, f32 x) {
  for (u32 guess = 0;;) {
    u32 old = atomic_cmpxchg((GLOBAL u32*)cell, guess, as_uint(as_float(guess) + x));
    if (old == guess) return as_float(old);
    guess = old;
  }
}
#endif";

impl Tracer {
    pub(in crate::lang) fn statement(&mut self, text: impl Display) -> Node {
        self.line(text);
        Node::unit()
    }

    pub(in crate::lang) fn zeroed(&mut self, _: &[Node], layout: &Layout) -> Node {
        Node { is_variable: true, ..self.slot(layout) }
    }

    pub(in crate::lang) fn copy(&mut self, operands: &[Node], layout: &Layout) -> Node {
        if operands[0].is_unit() { Node::unit() } else { self.bind(layout, &operands[0]) }
    }

    pub(in crate::lang) fn store(&mut self, operands: &[Node], _: &Layout) -> Node {
        let place = &operands[0];
        assert!(place.is_variable || place.is_unit(), "a twin assigned to what is no variable");
        self.assign(place, &operands[1]);
        Node::unit()
    }

    /// A struct or an array, from its parts in the order of declaration.
    pub(in crate::lang) fn compose(&mut self, parts: &[Node], layout: &Layout) -> Node {
        let whole = self.slot(layout);
        let places = match layout {
            Layout::Array(_, len) => (0..*len).map(|index| whole.lane(index)).collect(),
            _ => whole.fields(),
        };
        places.iter().zip(parts).for_each(|(place, part)| self.assign(place, part));
        whole
    }

    pub(in crate::lang) fn repeat(&mut self, operands: &[Node], layout: &Layout) -> Node {
        let (array, lane) = (self.slot(layout), &operands[0]);
        self.for_each_lane(layout.size() / lane.layout.size(), |t, i| {
            t.assign(&array.lane(i), lane)
        });
        array
    }

    /// The length of a slice or an array.
    pub(in crate::lang) fn length(&mut self, base: &Node) -> Node {
        match (&base.len, &base.layout) {
            (Some(len), _) => (**len).clone(),
            (None, Layout::Array(_, len)) => self.integer(Scalar::USIZE, *len as i128),
            _ => unreachable!("only slices and arrays have a length"),
        }
    }

    /// Writes `access` behind a bounds check, unless the index is sure to pass.
    fn checked(&mut self, base: &Node, index: &Node, access: impl FnOnce(&mut Self)) {
        let len = self.length(base);
        let is_at_most_len =
            |end: Option<i128>| end.zip(len.integer()).is_some_and(|(a, b)| a <= b);
        let is_limited = |limit: &Node| limit.text == len.text || is_at_most_len(limit.integer());
        if is_at_most_len(index.integer().map(|index| index + 1))
            || self.limits(index).any(is_limited)
        {
            return access(self);
        }
        self.open(format_args!("if ({index} < {len}) {{"));
        access(self);
        self.otherwise();
        let fault = self.fault("OUT_OF_BOUNDS", index, len);
        self.line(fault);
        self.close();
    }

    /// A copy of a slice's element, or the place of an array's.
    pub(in crate::lang) fn index(&mut self, operands: &[Node], element: &Layout) -> Node {
        let (base, index) = (&operands[0], &operands[1]);
        if base.len.is_some() {
            let value = self.slot(element);
            self.checked(base, index, |t| t.line(format_args!("{value} = {base}[{index}];")));
            return value;
        }
        let safe_index = self.slot(&index.layout);
        self.checked(base, index, |t| t.assign(&safe_index, index));
        base.lane(safe_index)
    }

    pub(in crate::lang) fn index_unchecked(&mut self, operands: &[Node], element: &Layout) -> Node {
        self.bind(element, format_args!("{}[{}]", operands[0], operands[1]))
    }

    /// Updates `cells[index]` atomically, and returns its old value. `names` are the endings of the
    /// function's names in CUDA and in OpenCL.
    pub(in crate::lang) fn atomic(
        &mut self,
        names: [&str; 2],
        cells: &Node,
        index: &Node,
        operands: &[&Node],
    ) -> Node {
        let ([cuda, opencl], bits, is_float) = (names, cells.bits(), cells.layout.has_float());
        // CUDA has only `Min` and `Max` for `i64`, and nothing else depends on the sign.
        let c_type = if is_float || ["min", "max"].contains(&opencl) {
            self.type_of(cells)
        } else {
            format!("u{bits}")
        };
        let name = format!("rs_atomic_{opencl}_{c_type}");
        if is_float && opencl == "add" {
            self.unit.helper(&name, FLOAT_ADD);
        } else {
            let family = if bits == 64 { "atom" } else { "atomic" };
            let list = if operands.len() == 2 { "cell, old, x" } else { "cell, x" };
            if bits == 64 {
                self.unit.helper("cl_khr_int64_base_atomics", WIDE_ATOMICS);
            }
            self.define(
                &name,
                list,
                &format!("atomic{cuda}({list})"),
                &format!("{family}_{opencl}({list})"),
            );
        }
        let operands: String = operands.iter().map(|x| format!(", ({c_type}){x}")).collect();
        let old = self.slot(&cells.layout);
        self.checked(cells, index, |t| {
            t.line(format_args!("{old} = {name}((GLOBAL {c_type}*){cells} + {index}{operands});"));
        });
        old
    }

    /// Reads `cells[index]` by an update that changes nothing: OpenCL 1.2 has no atomic load.
    pub(in crate::lang) fn atomic_load(&mut self, cells: &Node, index: &Node) -> Node {
        let word = Scalar::Unsigned(cells.layout.size());
        let (words, zero) =
            (Node { layout: Layout::Scalar(word), ..cells.clone() }, self.integer(word, 0));
        let bits = self.atomic(["Or", "or"], &words, index, &[&zero]);
        let value = if cells.layout.has_float() { self.float_with_bits(&bits) } else { bits.text };
        self.bind(&cells.layout, value)
    }
}
