//! Containers on a device, with bulk operations.
