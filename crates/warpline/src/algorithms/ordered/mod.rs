//! Algorithms that put elements in order, or rely on their being in order.
