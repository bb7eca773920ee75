//! Constants, written with their exact bits.

use crate::element::{Layout, Scalar};
use crate::lang::tracer::{Constant, Node, Tracer};
use crate::lang::unit::{Member, struct_members};

impl Tracer {
    /// # Safety
    ///
    /// `start` points to a value of this layout.
    pub(in crate::lang) unsafe fn constant(&mut self, start: *const u8, layout: &Layout) -> Node {
        // SAFETY: the caller promises the same.
        let node = unsafe { self.initializer(start, layout) };
        if let Layout::Scalar(_) = layout {
            return node;
        }
        self.unit.reserve_private(layout.size());
        let (c_type, name) = (self.type_of(&node), self.unit.fresh("k"));
        self.line(format_args!("const {c_type} {name} = {node};"));
        Node::new(node.layout, name)
    }

    /// # Safety
    ///
    /// As for `constant`.
    unsafe fn initializer(&mut self, start: *const u8, layout: &Layout) -> Node {
        let mut part = |offset: usize, part: &Layout| {
            // SAFETY: the layout says that the value has such a part at this offset.
            unsafe { self.initializer(start.add(offset), part) }.text
        };
        let text = match layout {
            Layout::Array(lane, len) => {
                let lanes: Vec<_> =
                    (0..*len).map(|index| part(index * lane.size(), lane)).collect();
                format!("{{{{{}}}}}", lanes.join(", "))
            }
            Layout::Struct { size, align, fields } => {
                let members = struct_members(*size, *align, fields).into_iter();
                let members = members.map(|(offset, member)| match member {
                    Member::Field(field) => part(offset, field),
                    Member::Padding(_) => "{0}".to_owned(),
                });
                format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
            }
            Layout::Scalar(scalar) => {
                // SAFETY: a scalar has no padding, so all its bytes are initialised.
                let bytes = unsafe { std::slice::from_raw_parts(start, layout.size()) };
                let shift_in = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
                let bits = if cfg!(target_endian = "big") {
                    bytes.iter().fold(0, shift_in)
                } else {
                    bytes.iter().rfold(0, shift_in)
                };
                return self.scalar_constant(*scalar, bits);
            }
        };
        Node::new(layout.clone(), text)
    }

    fn scalar_constant(&mut self, scalar: Scalar, bits: u64) -> Node {
        let (value, suffix) = match scalar {
            Scalar::Float(4) => (f64::from(f32::from_bits(bits as u32)), "f"),
            Scalar::Float(8) => (f64::from_bits(bits), ""),
            Scalar::Float(_) => {
                return Node::new(Layout::Scalar(scalar), format!("(f16){bits:#x}"));
            }
            _ => return self.integer(scalar, bits.into()),
        };
        let text = if !value.is_finite() {
            let word = self.integer(Scalar::Unsigned(Layout::Scalar(scalar).size()), bits.into());
            self.float_with_bits(&word)
        } else {
            format!("({}{suffix})", exact_literal(value))
        };
        Node { constant: Some(Constant::Float(value)), ..Node::new(Layout::Scalar(scalar), text) }
    }

    /// The constant `value`, rounded to fit.
    pub(in crate::lang) fn float(&mut self, scalar: Scalar, value: f64) -> Node {
        if scalar == Scalar::Float(8) {
            return self.scalar_constant(scalar, value.to_bits());
        }
        let single = self.scalar_constant(Scalar::Float(4), (value as f32).to_bits().into());
        self.cast(&single, scalar)
    }

    /// The constant `value`, wrapped to fit.
    pub(in crate::lang) fn integer(&mut self, scalar: Scalar, value: i128) -> Node {
        let layout = Layout::Scalar(scalar);
        let (c_type, spare) = (self.unit.type_name(&layout), 128 - 8 * layout.size());
        let value = match scalar {
            Scalar::Signed(_) => value << spare >> spare,
            _ => ((value << spare) as u128 >> spare) as i128,
        };
        let text = match scalar {
            // C has no negative literals, and this one's magnitude fits no signed type.
            _ if value == i64::MIN.into() => format!("(i64)({} - 1)", value + 1),
            Scalar::Signed(_) => format!("({c_type}){value}"),
            _ => format!("({c_type}){value}u"),
        };
        Node { constant: Some(Constant::Integer(value)), ..Node::new(layout, text) }
    }
}

/// A literal that involves no rounding: decimal for a small whole number, and otherwise hexadecimal.
fn exact_literal(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e6 {
        return format!("{value:.1}");
    }
    let (sign, bits) = (if value < 0.0 { "-" } else { "" }, value.abs().to_bits());
    let (exponent, fraction) = ((bits >> 52) as i32, format!("{:013x}", bits & ((1 << 52) - 1)));
    let (whole, exponent) = (exponent.min(1), exponent.max(1) - 1023);
    format!("{sign}0x{whole}.{}p{exponent}", fraction.trim_end_matches('0'))
}
