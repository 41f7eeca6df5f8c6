//! Converts the rows of a long table to a topics × terms matrix.

use numpy::{Element, PyReadonlyArray1, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use topicterms_core::prefetch;
use topicterms_vocabulary::{Grid, detect_grid};

use crate::terms::{Terms, import_term_column};

const PREFETCH_BATCH_SIZE: usize = 1024;

/// The fields of a `Grid`: `is_topic_major`, `topic_ids` and `terms`.
type GridAxes = (bool, Vec<i64>, Py<Terms>);

/// Returns the axes of each group of rows that forms a grid, and `None` for any other group.
///
/// Consecutive elements of `group_offsets` delimit a group. Consecutive grids with equal terms
/// share one `Terms` object, so that counts are joined to it only once.
#[pyfunction]
pub fn find_grids(
    py: Python,
    topic_column: PyReadonlyArray1<i64>,
    term_column: &Bound<PyAny>,
    group_offsets: Vec<usize>,
) -> PyResult<Vec<Option<GridAxes>>> {
    let topic_column = topic_column.as_slice()?;
    let term_column = import_term_column(term_column)?;
    let detect_group_grid =
        |bounds: &[usize]| detect_grid(topic_column, &term_column, bounds[0]..bounds[1]);
    let grids = py.detach(|| Vec::from_iter(group_offsets.windows(2).map(detect_group_grid)));
    let mut previous_terms: Option<Py<Terms>> = None;
    let convert_grid = |grid: Option<Grid>| {
        let Some(grid) = grid else { return Ok(None) };
        let shared_terms = match previous_terms.take() {
            Some(terms) if terms.get().terms == grid.terms => terms,
            _ => Py::new(py, Terms::from_distinct(grid.terms))?,
        };
        previous_terms = Some(shared_terms.clone_ref(py));
        Ok(Some((grid.is_topic_major, grid.topic_ids, shared_terms)))
    };
    grids.into_iter().map(convert_grid).collect()
}

/// The output matrix and the table's value column, which have the same dtype.
#[derive(FromPyObject)]
pub enum MatrixAndValues<'py> {
    F64(PyReadwriteArray2<'py, f64>, PyReadonlyArray1<'py, f64>),
    F32(PyReadwriteArray2<'py, f32>, PyReadonlyArray1<'py, f32>),
}

/// Writes the value of each table row to the matrix. Returns false if any element is written twice.
///
/// `topic_column` and `term_ids` have one element for each table row. The matrix has one row for
/// each of `sorted_topic_ids`, and `column_indices` maps a term id to its matrix column.
#[pyfunction]
pub fn scatter_values(
    matrix_and_values: MatrixAndValues,
    topic_column: PyReadonlyArray1<i64>,
    sorted_topic_ids: PyReadonlyArray1<i64>,
    term_ids: PyReadonlyArray1<u32>,
    column_indices: PyReadonlyArray1<u32>,
) -> PyResult<bool> {
    let topic_ids = sorted_topic_ids.as_slice()?;
    let column_indices = column_indices.as_slice()?;
    let has_gaps = topic_ids[topic_ids.len() - 1].abs_diff(topic_ids[0]) >= topic_ids.len() as u64;
    let compute_offset = |(&topic_id, &term_id): (&i64, &u32)| {
        let row_index = if has_gaps {
            topic_ids.partition_point(|&id| id < topic_id)
        } else {
            (topic_id - topic_ids[0]) as usize
        };
        row_index * column_indices.len() + column_indices[term_id as usize] as usize
    };
    let offsets = topic_column.as_slice()?.iter().zip(term_ids.as_slice()?).map(compute_offset);
    match matrix_and_values {
        MatrixAndValues::F64(matrix, values) => write_values(matrix, values, offsets),
        MatrixAndValues::F32(matrix, values) => write_values(matrix, values, offsets),
    }
}

/// Writes `values` at `offsets` of the flattened `matrix`. Returns true if `offsets` are distinct.
fn write_values<T: Element + Copy>(
    mut matrix: PyReadwriteArray2<T>,
    values: PyReadonlyArray1<T>,
    mut offsets: impl Iterator<Item = usize> + Send,
) -> PyResult<bool> {
    let py = values.py();
    let mut written_mask = vec![0u64; matrix.len().div_ceil(64)];
    let (matrix, values) = (matrix.as_slice_mut()?, values.as_slice()?);
    Ok(py.detach(|| {
        // Stores that miss the cache complete serially, so each batch is prefetched first.
        let mut batch_offsets = [0; PREFETCH_BATCH_SIZE];
        for batch_values in values.chunks(PREFETCH_BATCH_SIZE) {
            for (slot, offset) in batch_offsets.iter_mut().zip(&mut offsets) {
                *slot = offset;
                prefetch(matrix.as_ptr().wrapping_add(offset).cast());
            }
            for (&offset, &value) in batch_offsets.iter().zip(batch_values) {
                matrix[offset] = value;
                written_mask[offset / 64] |= 1 << (offset % 64);
            }
        }
        written_mask.iter().map(|bits| bits.count_ones() as usize).sum::<usize>() == values.len()
    }))
}
