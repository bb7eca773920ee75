//! The methods of bytes as ASCII text.

use warpline_macros::builtin;

#[builtin]
impl AsciiMethods for u8 {
    fn is_ascii(&self) -> bool {
        *self < 128
    }

    fn is_ascii_digit(&self) -> bool {
        *self - b'0' < 10
    }

    fn is_ascii_lowercase(&self) -> bool {
        *self - b'a' < 26
    }

    fn is_ascii_uppercase(&self) -> bool {
        *self - b'A' < 26
    }

    fn is_ascii_alphabetic(&self) -> bool {
        self.is_ascii_lowercase() | self.is_ascii_uppercase()
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        self.is_ascii_alphabetic() | self.is_ascii_digit()
    }

    fn is_ascii_whitespace(&self) -> bool {
        matches!(*self, b' ' | b'\t' | b'\n' | b'\x0c' | b'\r')
    }

    fn to_ascii_lowercase(&self) -> u8 {
        *self + 32 * self.is_ascii_uppercase() as u8
    }

    fn to_ascii_uppercase(&self) -> u8 {
        *self - 32 * self.is_ascii_lowercase() as u8
    }
}
