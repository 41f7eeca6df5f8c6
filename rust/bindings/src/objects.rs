//! Fast iteration over Python lists and dictionaries of strings.
//!
//! Python objects are scattered across the heap, so they are processed in batches, and every
//! object of a batch is prefetched before the first is read. A visitor can run Python code, for
//! example the error handler of a failed conversion, and that code can mutate the container. A
//! strong reference to every object of a batch is therefore taken before any of them is visited.

use std::ptr::null_mut;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use topicterms_core::prefetch;
use topicterms_vocabulary::Term;

const BATCH_SIZE: usize = 64;

type PointerBatch = [*mut ffi::PyObject; BATCH_SIZE];

/// Returns `None` unless `value` is a valid Unicode string of at most `Term::MAX_LENGTH` bytes.
#[inline(always)]
pub fn extract_term<'a>(value: &'a Bound<PyAny>) -> Option<Term<'a>> {
    // An exact type check is much faster than the check for a subclass, such as `numpy.str_`.
    let string = value.cast_exact::<PyString>().or_else(|_| value.cast::<PyString>()).ok()?;
    string.to_str().ok().filter(|text| text.len() <= Term::MAX_LENGTH).map(Term::new)
}

/// Calls `visit` for each item of `list`, and stops at the first error.
#[inline(always)]
pub fn for_each_list_item<E>(
    list: &Bound<PyList>,
    mut visit: impl FnMut(&Bound<PyAny>) -> Result<(), E>,
) -> Result<(), E> {
    let mut batch_start = 0;
    let fill_batch = |batch: &mut PointerBatch| {
        let item_count = list.len().saturating_sub(batch_start).min(BATCH_SIZE);
        for (index, slot) in (batch_start..).zip(&mut batch[..item_count]) {
            // SAFETY: the GIL is held, and `index` is less than the list's current length.
            *slot = prefetch_object(unsafe { ffi::PyList_GetItem(list.as_ptr(), index as isize) });
        }
        batch_start += item_count;
        item_count
    };
    // SAFETY: `fill_batch` stores the items of a live list, and runs no Python code.
    unsafe { for_each_batch(list.py(), fill_batch, |items| items.iter().try_for_each(&mut visit)) }
}

/// Calls `visit` for each key and value of `dict`, and stops at the first error.
#[inline(always)]
pub fn for_each_dict_item<E>(
    dict: &Bound<PyDict>,
    mut visit: impl FnMut(&Bound<PyAny>, &Bound<PyAny>) -> Result<(), E>,
) -> Result<(), E> {
    let (mut cursor, mut key, mut value) = (0, null_mut(), null_mut());
    let fill_batch = |batch: &mut PointerBatch| {
        for index in (0..BATCH_SIZE).step_by(2) {
            // SAFETY: the GIL is held, and `PyDict_Next` checks `cursor` against the current size.
            if unsafe { ffi::PyDict_Next(dict.as_ptr(), &mut cursor, &mut key, &mut value) } == 0 {
                return index;
            }
            (batch[index], batch[index + 1]) = (prefetch_object(key), prefetch_object(value));
        }
        BATCH_SIZE
    };
    let visit_batch = |objects: &[Bound<PyAny>]| {
        objects.as_chunks().0.iter().try_for_each(|[key, value]| visit(key, value))
    };
    // SAFETY: `fill_batch` stores the keys and values of a live dict, and runs no Python code.
    unsafe { for_each_batch(dict.py(), fill_batch, visit_batch) }
}

/// Prefetches the header of `object` and the bytes after it, and returns `object`.
#[inline(always)]
fn prefetch_object(object: *mut ffi::PyObject) -> *mut ffi::PyObject {
    // A string's text follows a header of up to 48 bytes.
    prefetch(object.cast());
    prefetch(object.wrapping_byte_add(56).cast());
    object
}

/// Alternates `fill_batch` and `visit_batch` until `fill_batch` returns less than `BATCH_SIZE`.
///
/// # Safety
///
/// When `fill_batch` returns `n`, the first `n` pointers of the batch must point to live objects.
#[inline(always)]
unsafe fn for_each_batch<E>(
    py: Python,
    mut fill_batch: impl FnMut(&mut PointerBatch) -> usize,
    mut visit_batch: impl FnMut(&[Bound<PyAny>]) -> Result<(), E>,
) -> Result<(), E> {
    let mut pointers = [null_mut(); BATCH_SIZE];
    let mut objects = Vec::with_capacity(BATCH_SIZE);
    loop {
        let object_count = fill_batch(&mut pointers);
        objects.extend(pointers[..object_count].iter().map(|&pointer| {
            // SAFETY: the caller guarantees that the object is live, and incrementing a reference
            // count runs no Python code.
            unsafe { Bound::from_borrowed_ptr(py, pointer) }
        }));
        visit_batch(&objects)?;
        objects.clear();
        if object_count < BATCH_SIZE {
            return Ok(());
        }
    }
}
