crate::cases![];
pub fn serve_as_child() {}
