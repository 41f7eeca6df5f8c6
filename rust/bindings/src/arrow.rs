//! Exchanges columns with polars without a copy, through the Arrow PyCapsule interface.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{Array, ArrayRef};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// The capsules of an array's schema and of its data.
type ArrayCapsules<'py> = (Bound<'py, PyCapsule>, Bound<'py, PyCapsule>);

fn convert_arrow_error(error: impl ToString) -> PyErr {
    PyRuntimeError::new_err(error.to_string())
}

/// Returns the error for a polars Series `column` whose dtype is not `expected_dtype`.
pub fn make_dtype_error(column: &Bound<PyAny>, expected_dtype: &str) -> PyErr {
    match column.getattr("dtype") {
        Ok(dtype) => {
            PyTypeError::new_err(format!("column must have dtype {expected_dtype}; got {dtype}"))
        }
        Err(error) => error,
    }
}

/// Returns the chunks of `column`, a polars Series.
pub fn import_chunks(column: &Bound<PyAny>) -> PyResult<Vec<ArrayRef>> {
    let mut chunks = Vec::new();
    // Arrow's stream reader accepts only tables. Each chunk is exported as a separate table, since
    // polars starts its thread pool to export a table that has several chunks.
    for chunk in column.call_method0("get_chunks")?.try_iter()? {
        chunks.extend(import_first_column(&chunk?.call_method0("to_frame")?)?);
    }
    Ok(chunks)
}

fn import_first_column(table: &Bound<PyAny>) -> PyResult<Vec<ArrayRef>> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule with this name contains an `ArrowArrayStream`, and the interface allows
    // the consumer to take ownership of it.
    let reader = unsafe {
        RecordBatchStreamReader::from_raw(stream.cast::<FFI_ArrowArrayStream>().as_ptr())
    };
    let batches = reader.map_err(convert_arrow_error)?;
    batches.map(|batch| Ok(batch.map_err(convert_arrow_error)?.column(0).clone())).collect()
}

/// An Arrow array that the `polars.Series` constructor can import.
#[pyclass(frozen)]
pub struct Exported(pub ArrayRef);

#[pymethods]
impl Exported {
    #[pyo3(signature = (_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        _schema: Option<Bound<PyAny>>,
    ) -> PyResult<ArrayCapsules<'py>> {
        let schema = FFI_ArrowSchema::try_from(self.0.data_type()).map_err(convert_arrow_error)?;
        let array = FFI_ArrowArray::new(&self.0.to_data());
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }
}
