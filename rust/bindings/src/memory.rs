//! Lets Python check an allocation in advance. A small file can expand to more than the available
//! memory, and a failed allocation in native code aborts the process.

use pyo3::prelude::*;

#[pyfunction]
pub fn can_allocate(byte_count: f64) -> bool {
    topicterms_core::can_allocate(byte_count as usize)
}
